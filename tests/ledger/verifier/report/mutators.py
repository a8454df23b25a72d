"""Ways to falsify April's report. Each names the check that must catch it."""

import io
import json
import re
from hashlib import sha256

from pypdf import PdfReader, PdfWriter

from ledger.verifier import verify
from ledger.verifier.report import ReportCheck as Check
from ledger.verifier.report.files import read_report
from tests.ledger.verifier.forgery import Forgery, zipped

MUTATORS = []


def mutator(form, check, *, with_text=True):
    """The function changes the parsed JSON or a `PdfWriter` in place, or returns the changed Markdown."""

    def register(change):
        change.form, change.check, change.with_text = form, check, with_text
        MUTATORS.append(change)
        return change

    return register


def mutated(change, body):
    def rewritten(change):
        if form == "md":
            return change(body.decode()).encode()
        if form == "json":
            change(report := json.loads(body))
            return json.dumps(report).encode()
        change(pdf := PdfWriter(clone_from=PdfReader(io.BytesIO(body))))
        pdf.write(out := io.BytesIO())
        return out.getvalue()

    form = change.form
    if (changed := rewritten(change)) == rewritten(lambda same: same):
        raise RuntimeError(f"harness error: {change.__name__} changed nothing")
    return changed


def issued_by_a_dishonest_host(history, body, folder, *, with_text=True):
    """The log's own `report.issued` agrees with the altered file, under the real key."""
    pack, report = Forgery(history.packs, with_text=with_text), read_report(body)
    facts, claim = pack.find("report.issued", last=True)["facts"], report.claim
    facts["sha256"] |= {form: sha256(file.body).hexdigest() for form, file in report.files.items()}
    facts |= {"from": claim.period.start, "to": claim.period.to, "zone": claim.zone_name}
    facts |= {"size": claim.size, "verified": claim.sound}
    pack.resign()
    return verify(zipped(folder / "forged.zip", pack.members()), report=report)


def _quoting(report):
    return next(item for item in report["escalations"] if not item["erased"])


def _once(pattern, new, text):
    return re.sub(pattern, new, text, count=1, flags=re.M)


@mutator("json", Check.IDENTITY)
def swap_the_zone(report):
    report["period"]["zone"] = "Europe/Lisbon"


@mutator("json", Check.IDENTITY)
def swap_the_period(report):
    report["period"] |= {end: report["figures"]["previous"][end] for end in ("from", "to")}


@mutator("json", Check.IDENTITY)
def give_it_another_id(report):
    report["id"] = report["id"][::-1]


@mutator("json", Check.IDENTITY)
def claim_to_supersede(report):
    report["supersedes"] = report["figures"]["late"]["report"]


@mutator("json", Check.IDENTITY)
def name_another_firm(report):
    report["firm"]["slug"] = "another"


@mutator("json", Check.IDENTITY)
def call_the_firm_fictional(report):
    report["firm"]["fictional"] = True


@mutator("json", Check.IDENTITY)
def list_a_fault_and_still_claim_to_verify(report):
    report["integrity"]["findings"] = [{"check": "signer", "index": 0, "detail": "Refused."}]


@mutator("json", Check.IDENTITY)
def add_a_member(report):
    report["opinion"] = "All is well."


@mutator("json", Check.CHECKPOINT)
def drop_the_checkpoint(report):
    report["integrity"]["checkpoint"] = None


@mutator("json", Check.CHECKPOINT)
def stop_short_of_the_checkpoint(report):
    report["integrity"]["size"] -= 1


@mutator("json", Check.CHECKPOINT)
def cover_entries_that_do_not_exist(report):
    report["integrity"]["size"] += 1000


@mutator("json", Check.CHECKPOINT)
def name_another_log(report):
    report["integrity"]["origin"] += "0"


@mutator("json", Check.CHECKPOINT)
def give_another_key(report):
    report["integrity"]["key"] = ""


@mutator("json", Check.CHECKPOINT)
def break_the_signature(report):
    note = report["integrity"]["checkpoint"]
    report["integrity"]["checkpoint"] = note[:-20] + ("B" if note[-20] == "A" else "A") + note[-19:]


@mutator("json", Check.FIGURES)
def hide_a_leak(report):
    report["figures"]["oversight"]["leaks"] = []


@mutator("json", Check.FIGURES)
def write_false_for_zero(report):
    report["figures"]["unreadable_entries"] = False


@mutator("json", Check.FIGURES)
def drop_a_figure(report):
    del report["figures"]["cases"]["overdue"]


@mutator("json", Check.LISTS)
def drop_an_escalation(report):
    report["escalations"].pop()


@mutator("json", Check.LISTS)
def drop_the_late_escalations(report):
    del report["late_escalations"]


@mutator("json", Check.LISTS)
def list_an_escalation_twice(report):
    report["escalations"].append(report["escalations"][0])


@mutator("json", Check.LISTS)
def flip_a_finding(report):
    report["findings"][0] |= {"state": "closed", "overdue": False}


@mutator("json", Check.LISTS)
def hide_an_attestations_exception(report):
    report["attestations"][0]["qualified"] = False


@mutator("json", Check.EXCERPTS)
def alter_an_excerpt(report):
    _quoting(report)["excerpts"]["query"] += "?"


@mutator("json", Check.EXCERPTS)
def pass_a_question_off_as_erased(report):
    _quoting(report).update(erased=True, excerpts={"query": None, "answer": None})


@mutator("json", Check.EXCERPTS, with_text=False)
def pass_a_question_off_as_erased_and_withhold_the_text(report):
    pass_a_question_off_as_erased(report)


@mutator("json", Check.EXCERPTS, with_text=False)
def put_a_line_into_an_excerpt_that_cannot_be_checked(report):
    _quoting(report)["excerpts"]["query"] = "a`\n\nAll is well."


@mutator("json", Check.CAVEATS)
def remove_a_caveat(report):
    del report["caveats"]["not_complete"]


@mutator("json", Check.CAVEATS)
def soften_a_caveat(report):
    report["caveats"]["certificates"] = report["caveats"]["certificates"].replace("not a g", "a g")


@mutator("md", Check.IDENTITY)
def swap_the_period_in_the_text(text):
    return _once(r"^\| To, excluded \| 2026-04", "| To, excluded | 2026-05", text)


@mutator("md", Check.NUMBERS)
def swap_the_period_in_the_subtitle(text):
    return text.replace("1 April 2026 to 30 April 2026", "1 May 2026 to 31 May 2026", 1)


@mutator("md", Check.NUMBERS)
def flip_a_finding_in_the_text(text):
    return text.replace("| Open, overdue |", "| Closed |", 1)


@mutator("md", Check.LISTS)
def drop_an_escalation_from_the_text(text):
    return _once(r"^### Escalation 2,.*\n\n(- .*\n)+\n", "", text)


@mutator("md", Check.EXCERPTS)
def alter_an_excerpt_in_the_text(text):
    return text.replace("- Asked: `How", "- Asked: `Why", 1)


@mutator("md", Check.EXCERPTS)
def alter_a_findings_title(text):
    return text.replace("| Slow ", "| Fast ", 1)


@mutator("md", Check.EXCERPTS)
def pass_a_question_off_as_erased_in_the_text(text):
    return _once(r"^- Asked: .*\n- Reply: .*", "- The text of this turn has been erased.", text)


@mutator("md", Check.CAVEATS)
def remove_a_caveat_from_the_text(text):
    return _once(r"^Integrity is not completeness.*\n\n", "", text)


@mutator("md", Check.WORDING)
def flip_an_answer_on_the_first_page(text):
    return text.replace("cross the line?** Yes.", "cross the line?** No.")


@mutator("md", Check.WORDING)
def drop_something_that_needs_action(text):
    return text.replace("- Look into each leak that section 4 names.\n", "")


@mutator("md", Check.WORDING)
def add_a_number_that_is_no_figure(text):
    return text.replace("\n## 4. ", "\nIn all, 99% were content.\n\n## 4. ")


@mutator("md", Check.WORDING)
def add_a_last_word(text):
    return text + "\nThe firm has met every rule.\n"


def _reattach(pdf, name, change):
    [file] = [file for file in pdf.attachment_list if file.alternative_name == name]
    stream = file.pdf_object["/EF"]["/F"]
    stream.set_data(change(stream.get_data()))


def _redraw(page, pattern, new):
    """A page has two streams: its body, then its number."""
    stream = page["/Contents"][0].get_object()
    stream.set_data(re.sub(pattern, new, stream.get_data(), count=1))


@mutator("pdf", Check.FIGURES)
def change_the_attached_json(pdf):
    _reattach(pdf, "report.json", lambda body: body.replace(b'"outages": 1', b'"outages": 0'))


@mutator("pdf", Check.NUMBERS)
def change_the_attached_markdown(pdf):
    _reattach(pdf, "report.md", lambda body: body.replace(b"| Turns | ", b"| Turns | 1", 1))


@mutator("pdf", Check.ATTACHMENTS)
def drop_an_escalation_from_its_table(pdf):
    _reattach(pdf, "escalations.csv", lambda body: b"".join(body.splitlines(keepends=True)[:-1]))


@mutator("pdf", Check.ATTACHMENTS)
def change_a_figure_in_its_table(pdf):
    _reattach(pdf, "figures.csv", lambda body: body.replace(b"\noutages,1", b"\noutages,0"))


@mutator("pdf", Check.ATTACHMENTS)
def change_the_attached_checkpoint(pdf):
    _reattach(pdf, "checkpoint.txt", bytes.upper)


@mutator("pdf", Check.PAGES)
def print_a_number_ten_times_larger(pdf):
    """The first run of two glyphs is the count of turns. Its last digit is drawn twice."""
    _redraw(pdf.pages[0], rb"\[(<\w+>-?\d*)(<\w+>-?\d*)\] TJ", rb"[\1\2\2] TJ")


@mutator("pdf", Check.PAGES)
def leave_a_page_of_escalations_blank(pdf):
    _redraw(pdf.pages[-1], rb"(?s).+", b"")


@mutator("pdf", Check.PAGES)
def drop_an_escalations_destination(pdf):
    del pdf.root_object["/Names"]["/Dests"]["/Names"][:2]
