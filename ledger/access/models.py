import uuid
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils.crypto import salted_hmac


class Role(models.TextChoices):
    ADMIN = "admin"
    OFFICER = "officer"
    ENGINEER = "engineer"
    SUPERVISOR = "supervisor"


class Firm(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC")
    # The demo's firms, which every screen and report marks as such.
    fictional = models.BooleanField(default=False)
    # Keys the digests by which rows are found from an event, customer or conversation id.
    lookup_secret = models.BinaryField()
    require_second_factor = models.BooleanField(default=False)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class FirmOwned(models.Model):
    """A table with this column is put under forced row-level security when it is migrated."""

    firm = models.ForeignKey(Firm, models.PROTECT, related_name="+")

    class Meta:
        abstract = True


class Authority(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    require_second_factor = models.BooleanField(default=False)


class Grant(FirmOwned):
    """The half-open span of time in which an authority may read the firm's whole log."""

    authority = models.ForeignKey(Authority, models.PROTECT)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(ends_at__gte=models.F("starts_at")), name="grant_in_order"
            )
        ]


class Person(AbstractBaseUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    # Set for a supervisor, who holds no role in any firm.
    authority = models.ForeignKey(Authority, models.PROTECT, null=True)
    # The firm whose admin was shown the link that opened this account, and so may be the one who holds it.
    # It opens no other firm until a password reset shows that its holder reads the address.
    vouched_for_by = models.UUIDField(null=True)
    # Raising it ends every session.
    session_epoch = models.IntegerField(default=0)

    USERNAME_FIELD = "email"
    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    @property
    def actor(self) -> str:
        return f"person:{self.id}"

    @property
    def has_joined(self) -> bool:
        """With single sign-on, a person may never set a password."""
        return self.has_usable_password() or self.last_login is not None

    def get_session_auth_hash(self) -> str:
        value = f"{self.session_epoch}:{self.password}"
        return salted_hmac("aaramse.session", value, algorithm="sha256").hexdigest()


class Membership(FirmOwned):
    person = models.ForeignKey(Person, models.PROTECT)
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["firm", "person", "role"], name="role_held_once"),
            models.CheckConstraint(
                condition=~models.Q(role=Role.SUPERVISOR), name="supervisors_need_a_grant"
            ),
        ]


class Assistant(FirmOwned):
    slug = models.SlugField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["firm", "slug"], name="assistant_named_once")]


class Credential(models.Model):
    """Only a secret's SHA-256 is kept. Secrets are long and random, so a slow hash would add nothing."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    digest = models.BinaryField(unique=True)
    created_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Key(FirmOwned, Credential):
    assistant = models.ForeignKey(Assistant, models.PROTECT)

    # A key stands as the request's user, of which Django asks this.
    is_authenticated = True

    @property
    def actor(self) -> str:
        return f"key:{self.id}"


class Token(Credential):
    person = models.ForeignKey(Person, models.PROTECT)
    name = models.CharField(max_length=80, default="")


class Invitation(FirmOwned, Credential):
    """A link that sets a first password. Using it, or making another, revokes it."""

    person = models.ForeignKey(Person, models.PROTECT)
    expires_at = models.DateTimeField()
    # Shown to an admin to pass on, for want of a mail server.
    shown = models.BooleanField()


class Attempt(models.Model):
    """The table of Django's database cache, where allauth counts attempts and notes used codes."""

    cache_key = models.TextField(primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
