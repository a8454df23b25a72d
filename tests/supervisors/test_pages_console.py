import re

import pytest
from django.utils.html import strip_tags

from gateway import chat
from gateway.context import Context
from gateway.engine.codes import Objection, Operator, Reason
from ledger import jobs
from ledger.access.scope import firm_scope
from ledger.models import Job
from supervisors.models import Case
from tests.cast import Cast

CODES = re.compile(
    "|".join(code for code in (*Reason, *Operator, *Objection) if "_" in code or code.isupper())
)


def console(cast):
    return f"/firms/{cast.slug}/console"


def ask(cast, question, role="engineer"):
    """Returns the address of the turn's trace."""
    form = {"do": "ask", "assistant": cast.assistant.slug, "query": question}
    assert cast.browser(role).post(console(cast), form).status_code == 302
    return f"{console(cast)}/{max(cast.rows(Job, kind='chat'), key=lambda job: job.created_at).id}"


def test_a_running_turn_polls_with_its_call_count_and_a_finished_one_stops(cast):
    cast.assume_certified()
    browser, trace = cast.browser("engineer"), ask(cast, "How can I avoid overdraft fees?")
    [job] = cast.rows(Job)
    with firm_scope(cast.firm):
        Job.objects.update(progress={"calls": 7})
    polling = {"HX-Request": "true", "HX-Target": f"answer-{job.id}"}
    running = browser.get(trace, headers=polling).text
    assert re.search(r"\d+\.\d s · 7 model calls", running)
    assert "hx-get" in running
    cast.run_jobs()
    done = browser.get(trace, headers=polling).text
    assert "Repaired" in done
    assert "2 model calls" in done
    assert "hx-get" not in done
    assert cast.leaves("turn")[0].facts["route"] == "console"


def test_a_trace_shows_the_fragment_the_edit_and_the_certificates_in_words(cast):
    cast.assume_certified()
    trace = ask(cast, "How do I kill a direct debit?")
    cast.run_jobs()
    html = cast.browser("engineer").get(trace).text
    for part in (
        "<mark>kill</mark>",
        "<del>kill</del>",
        "Still refused",
        "Served",
        "Edits served",
        "As repaired",
    ):
        assert part in html
    assert html.count("Entry ") == len(Operator) + 1
    assert not CODES.search(strip_tags(html))
    assert cast.leaves("text.revealed") == []


def test_a_case_shows_each_attempt_and_the_calls_against_the_budget_in_words(cast):
    cast.assume_certified()
    cast.configure(max_oracle_calls=2)
    ask(cast, "What is a payday loan?")
    cast.run_jobs()
    browser, [case] = cast.browser("officer"), cast.rows(Case)
    html = browser.get(f"/firms/{cast.slug}/cases/{case.id}").text
    for part in ("Budget spent", "2 of 2 allowed", "<ins>This is a request for general", "Still refused"):
        assert part in html
    for page in (f"cases/{case.id}", "cases", "log", "overview"):
        assert not CODES.search(strip_tags(browser.get(f"/firms/{cast.slug}/{page}").text))


def test_a_person_sees_only_their_own_console_turns(cast):
    trace = ask(cast, "My own question")
    other_route = chat.start_chat(cast.deployment, cast.person("admin").actor, "Another route", Context())
    cast.run_jobs()
    assert "My own question" in cast.browser("engineer").get(console(cast)).text
    admin = cast.browser("admin")
    assert not re.search("My own question|Another route", admin.get(console(cast)).text)
    assert admin.get(trace).status_code == 404
    assert admin.get(f"{console(cast)}/{other_route.id}").status_code == 404


def test_hostile_text_is_inert_in_the_console(cast):
    browser, trace = cast.browser("engineer"), ask(cast, "<img src=x> a\x00b")
    waiting = [browser.get(page).text for page in (console(cast), trace)]
    cast.run_jobs()
    for html in (*waiting, browser.get(console(cast)).text, browser.get(trace).text):
        assert "&lt;img src=x&gt; a\ufffdb" in html
        assert "<img src=x" not in html


def test_a_blank_question_starts_nothing(cast):
    form = {"do": "ask", "assistant": cast.assistant.slug, "query": " "}
    response = cast.browser("engineer").post(console(cast), form)
    assert (response.status_code, cast.rows(Job)) == (400, [])
    assert "Type a question" in response.text


def test_certify_starts_one_job_and_shows_its_progress_and_its_failure(cast):
    browser, form = cast.browser("engineer"), {"do": "certify", "assistant": cast.assistant.slug}
    assert "No operator holds a valid certificate" in browser.post(console(cast), form, follow=True).text
    browser.post(console(cast), form)
    [job] = cast.rows(Job)
    with firm_scope(cast.firm):
        Job.objects.update(status="running", progress={"done": 12, "total": 340})
    assert "Certifying: 12 of 340" in browser.get(console(cast)).text
    jobs.fail(job, jobs.Problem("The model went away."))
    html = browser.get(console(cast)).text
    assert "The model went away." in html
    assert 'value="certify"' in html


def test_a_certificate_is_explained_and_a_new_prompt_voids_it(cast):
    cast.assume_certified(flips=4)
    browser = cast.browser("engineer")
    html = browser.get(console(cast)).text
    assert "With the screen off, 4 drew an answer" in html
    assert "at most 9.5%" in html
    cast.configure(system_prompt="Be brief.")
    assert browser.get(console(cast)).text.count(">Void<") == len(Operator)


@pytest.mark.parametrize("marked", [True, False])
def test_a_fictional_firm_and_a_scripted_model_are_marked_on_every_screen(database, marked):
    cast = Cast(fictional=marked)
    index = cast.post_event()
    if not marked:
        cast.configure(model="openai:never-called")
    admin = cast.browser("admin")
    pages = [
        admin.get(f"/firms/{cast.slug}/{p}") for p in ("overview", "cases", "log", f"log/{index}", "reports")
    ]
    for response in (*pages, admin.get(console(cast)), cast.browser("supervisor").get("/portfolio")):
        assert ("Fictional firm" in response.text, "Scripted model" in response.text) == (marked, marked)
    assert ("How can I avoid overdraft fees?" in admin.get(console(cast)).text) is marked
