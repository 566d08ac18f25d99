"""The site's scripts and forms in a real browser, which .ci/platforms also makes Firefox."""

from pathlib import Path

from playwright.sync_api import expect
from serving import RIGHT, WRONG, served, write_served_course

PATIENCE = 120_000


def test_a_student_hands_in_and_staff_comment_on_a_line(browser):
    Path("double.py").write_text(RIGHT)
    with served(write_served_course()) as course, course.listening() as url, browser.new_context() as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(str(error)))

        def sign_in(person):
            page.goto(f"{url}/sign-in#{course.invite(person)}", wait_until="commit")
            expect(page.get_by_role("link", name="Twice").first).to_be_visible(timeout=PATIENCE)

        sign_in("ana")
        page.goto(f"{url}/assignments/double")
        page.fill("textarea[name=code]", WRONG)
        page.set_input_files("input[name=files]", "double.py")
        expect(page.locator("textarea[name=code]")).to_be_disabled()
        page.locator("button[value=hand-in]").click()
        expect(page.locator("#receipt")).to_contain_text("This one counts", timeout=PATIENCE)  # it reloads itself
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        context.clear_cookies()
        sign_in("prof")
        page.goto(f"{url}/staff/assignments/double/students/ana")
        page.locator("#source > *").nth(1).click()
        expect(page.locator("#mark [name=line]")).to_have_value("2")
        page.keyboard.type("Well done")
        page.locator("button[value=save]").click()
        expect(page.locator("form.given")).to_contain_text("Well done", timeout=PATIENCE)
        assert problems == []
