"""Naming the analyst's model, which switches it on."""

from dataclasses import asdict, dataclass

from gateway.assistants import allowed_endpoints
from gateway.deployments import changed
from gateway.endpoints import check_endpoints
from gateway.engine.certificates import digest
from gateway.engine.codes import Mode
from gateway.engine.setup import Setup
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from reports.analyst.models import Analyst

USUAL_DEADLINE_S, LONGEST_DEADLINE_S = 300, 3600


@dataclass(frozen=True)
class Terms:
    # Empty for off.
    model: str = ""
    api_base: str = ""
    # Whether the model has tool calls of its own. Otherwise it is asked to write JSON, which any model can.
    native_tools: bool = False
    # Whether the firm's own staff may have masked excerpts sent to it.
    excerpts: bool = False
    deadline_s: int = USUAL_DEADLINE_S

    @classmethod
    def read(cls, body: Fields) -> "Terms":
        body.only(asdict(cls()))
        return cls(
            body.text("model", 200).strip(),
            body.text("api_base", 2000).strip(),
            bool(body.flag("native_tools")),
            bool(body.flag("excerpts")),
            body.integer("deadline_s", 10, LONGEST_DEADLINE_S) or USUAL_DEADLINE_S,
        )

    @classmethod
    def of(cls, analyst: Analyst | None) -> "Terms":
        return cls(**{name: getattr(analyst, name) for name in asdict(cls())}) if analyst else cls()


def analyst_of(firm: Firm) -> Analyst | None:
    """None while it is off."""
    with firm_scope(firm):
        return Analyst.objects.filter(firm=firm).exclude(model="").first()


def check_allowed(firm: Firm, terms: Terms) -> None:
    """The rules for an assistant's model. Nothing stays allowed for having been so before."""
    if terms.api_base and not terms.model:
        raise Invalid("api_base needs a model.", param="api_base")
    blank = Setup(mode=Mode.OBSERVE)
    named = changed(blank, {"model": terms.model, "api_base": terms.api_base})
    check_endpoints(blank, named, allowed_endpoints(firm))


def configure(access: Access, terms: Terms) -> None:
    access.require(Permission.MANAGE_FIRM)
    firm, terms = access.firm, terms if terms.model or terms.api_base else Terms()
    check_allowed(firm, terms)
    with firm_scope(firm):
        lock_head(firm)
        if terms == Terms.of(analyst_of(firm)):
            return
        facts = asdict(terms) | {"model": terms.model or None, "endpoint": digest(terms.api_base)}
        texts = {"api_base": address} if (address := facts.pop("api_base")) else {}
        entry = append(firm, access.actor, Draft("analyst.configured", facts, texts))
        Analyst.objects.update_or_create(firm=firm, defaults={"index": entry.index, **asdict(terms)})
