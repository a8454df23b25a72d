"""Writing a draft, in a form or as YAML. Nothing is kept until it is saved, so each button posts the whole of it."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.policy import documents
from gateway.policy.documents import ON_APPROVAL, Document
from gateway.policy.outlines import DocumentError
from gateway.policy.records import Clause, Effect
from gateway.policy.starters import STARTERS, starter
from gateway.rulebook import drafts
from gateway.rulebook.book import book_of
from gateway.rulebook.models import PolicyDraft
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Invalid, NotFound, Problem
from ledger.rest.fields import Fields
from reports import wording
from supervisors.models import Case
from supervisors.policy.advice import advice_on, questions_of
from supervisors.views.pages import address, page, typed
from supervisors.views.policy import form
from supervisors.views.policy.phrases import dimension

# Four bytes to a character, at most.
_LARGEST_FILE = 4 * documents.MAX_LENGTH


@dataclass
class _Editing:
    # The form's contents, or else the text.
    tree: form.Tree | None = None
    text: str = ""
    # The digest of the saved text that is being revised.
    seen: str = ""
    focus: int | None = None


@authorised(Permission.WORK_CASES)
def show(request: HttpRequest, access: Access, id: UUID | None = None) -> HttpResponseBase:
    query = Fields(request.GET)
    if id:
        proposal = drafts.proposal_of(access, id)
        text, tree, seen = proposal.text, proposal.document.tree, proposal.digest
    else:
        tree, seen = _start(access, query), ""
        text = documents.text_of(tree)
    as_text = query.choice("as", ["yaml"]) or not form.fits(tree)
    return _page(request, _Editing(None if as_text else tree, text, seen), id)


def _start(access: Access, query: Fields) -> form.Tree:
    if name := query.choice("starter", STARTERS):
        return documents.read(starter(name), access.firm.zone).tree
    if policy := query.label("policy"):
        return _next_version(access, policy).tree
    if case_id := query.identifier("case"):
        return _suggested(access, access.get(Case, id=case_id)).tree
    return Document(policy="", title="").tree | {"clauses": [form.new_clause()]}


def _next_version(access: Access, policy: str) -> Document:
    book = book_of(access.firm)
    for _, document in drafts.documents_of(access.firm, book, book.versions_of(policy)[-1:]).values():
        return replace(document, effective=ON_APPROVAL)
    raise NotFound("There is no such policy.")


def _suggested(access: Access, case: Case) -> Document:
    """Suggested clauses gather in one policy, so a new one follows those already in it."""
    book, [question] = book_of(access.firm), questions_of(access.firm, [case])
    if not (draft := advice_on(access.firm, question, book, book.now).advice.draft):
        raise Conflict("This case's precedents no longer suggest a clause.", code="no_suggestion")
    document = Document(policy="from-precedents", title="Clauses drawn from precedents")
    if book.latest_number(document.policy):
        document = _next_version(access, document.policy)
    cited = ", ".join(wording.case_reference(precedent.id) for precedent in draft.supporting)
    clause: Clause = replace(draft.clause, text=f"Drawn from cases {cited}.")
    return replace(document, clauses=(*document.clauses, clause))


@authorised(Permission.WORK_CASES)
def edit(request: HttpRequest, access: Access, id: UUID | None = None) -> HttpResponseBase:
    if id:
        access.get(PolicyDraft, id=id)
    step, tree = typed(request, "step"), None if "document" in request.POST else form.tree_from(request)
    text = documents.text_of(tree) if tree else typed(request, "document")
    editing = _Editing(tree, text, typed(request, "seen"))
    try:
        if upload := request.FILES.get("file"):
            if (upload.size or 0) > _LARGEST_FILE:
                raise Invalid(f"The file is over {documents.MAX_LENGTH:,} characters.", param="document")
            editing.tree, editing.text = None, documents.decoded(upload.read())
        if step == "save":
            proposal = drafts.save_draft(access, editing.text, id, editing.seen or None)
            messages.success(request, "The draft is saved. It does nothing until someone else approves it.")
            return redirect(address("policy_draft", access, proposal.row.id))
        if step == "form":
            if not form.fits(read := documents.read(editing.text, access.firm.zone).tree):
                raise Invalid("This policy is too long for the form. Edit it as YAML.", param="document")
            editing.tree = read
        elif step == "yaml":
            editing.tree = None
        elif editing.tree:
            editing.focus = form.take_step(editing.tree, step)
            editing.tree = editing.tree if form.fits(editing.tree) else None
    except (Conflict, Invalid) as problem:
        if id and problem.code == "draft_changed":
            editing.seen = drafts.proposal_of(access, id).digest
        return _page(request, editing, id, problem)
    return _page(request, editing, id)


def _page(
    request: HttpRequest, editing: _Editing, id: UUID | None, problem: Problem | None = None
) -> HttpResponseBase:
    fault = problem if isinstance(problem, DocumentError) else None
    lines = editing.text.split("\n")
    context = {
        "editing": editing,
        "tree": editing.tree,
        "id": id,
        "problem": problem,
        "fault": fault,
        "faulty_line": lines[fault.line - 1][:200] if fault and fault.line <= len(lines) else "",
        "effects": [(effect, wording.effect(effect)) for effect in Effect],
        "topics": wording.topic.words,
        "own_labels": {n: dimension(n) for n in ("product", "channel", "jurisdiction", "customer_group")},
    }
    return page(request, "policy/editor", context, problem.status if problem else 200)
