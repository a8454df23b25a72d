import uuid

from django.db import models

from ledger.access.models import Firm, FirmOwned
from ledger.proofs.leaves import Leaf


class Log(models.Model):
    """A firm's head row. Every append locks it: locking the last entry instead would fork the chain."""

    firm = models.OneToOneField(Firm, models.PROTECT, primary_key=True, related_name="+")
    origin = models.TextField()
    size = models.BigIntegerField()
    last_hash = models.BinaryField()
    last_time = models.DateTimeField()
    frontier = models.BinaryField()
    # The signer writes these two: its public key, and why it will not sign, if it will not.
    verifier_key = models.TextField(default="")
    signer_refusal = models.TextField(default="")


class AtIndex(models.Model):
    """A row that belongs to one entry. The key begins with the firm, so the column needs no index."""

    pk = models.CompositePrimaryKey("firm_id", "index")
    firm = models.ForeignKey(Firm, models.PROTECT, related_name="+", db_index=False)
    index = models.BigIntegerField()

    class Meta:
        abstract = True


class Entry(AtIndex):
    """`leaf` is the record. The other columns are derived from it, for queries and proofs."""

    leaf = models.BinaryField()
    leaf_hash = models.BinaryField()
    # The tree nodes that this leaf completes. Node i of level L is in entry (i + 1) * 2**L - 1.
    nodes = models.BinaryField()
    kind = models.TextField()
    time = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["firm", "kind", "index"], name="entry_by_kind")]

    @property
    def parsed(self) -> Leaf:
        return Leaf.decode(bytes(self.leaf))


class Content(AtIndex):
    """An entry's text, and the salt of its seals. Erasure deletes the row."""

    salt = models.BinaryField()
    body = models.BinaryField()
    # Keyed digests of the customer and conversation ids.
    customer = models.BinaryField(null=True)
    conversation = models.BinaryField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["firm", name], name=f"content_by_{name}", condition=~models.Q(**{name: None})
            )
            for name in ("customer", "conversation")
        ]


class Checkpoint(FirmOwned):
    size = models.BigIntegerField()
    note = models.TextField()
    signed_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["firm", "id"], name="checkpoint_in_order"),
            models.Index(fields=["firm", "size"], name="checkpoint_by_size"),
        ]


class Timestamp(AtIndex):
    """An outside authority's word on when a checkpoint existed. `index` is the last entry that it covers."""

    checkpoint = models.TextField()
    # The RFC 3161 TimeStampResp in DER, and the time in it.
    response = models.BinaryField()
    time = models.DateTimeField()
    received_at = models.DateTimeField()


class Bookmark(models.Model):
    """Where verification has got to. A full pass is also an entry; a pass over new entries is noted only here."""

    firm = models.OneToOneField(Firm, models.PROTECT, primary_key=True, related_name="+")
    size = models.BigIntegerField(default=0)
    # The last checkpoint that verified, from which the next pass resumes.
    signed_size = models.BigIntegerField(default=0)
    checkpoint = models.TextField(default="")
    checked_at = models.DateTimeField(null=True)
    full_pass_at = models.DateTimeField(null=True)
    # What the last full pass found, and whether people have been told since the last one that passed.
    findings = models.JSONField(default=list)
    mailed = models.BooleanField(default=False)


class Job(FirmOwned):
    """The truth about a piece of background work. A broker message only says where to look."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        ERROR = "error"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField()
    actor = models.TextField()
    status = models.TextField(choices=Status, default=Status.QUEUED)
    # The three JSON columns hold no customer text. That is in `body`, which is dropped when the job ends.
    arguments = models.JSONField(default=dict)
    progress = models.JSONField(default=dict)
    result = models.JSONField(default=dict)
    body = models.BinaryField(null=True)
    attempts = models.IntegerField(default=0)
    # When the sweep next looks: to send a queued job again, or to take back a running one's lease.
    due_at = models.DateTimeField()
    created_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["due_at"], name="job_unfinished", condition=models.Q(ended_at=None))]
