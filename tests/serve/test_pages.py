import json

import pytest
from selenium.webdriver.support.wait import WebDriverWait

TEXT = "😀 <img src=x onerror=alert(1)> &amp;\nMaria Lopez moved to Leeds in 2019."


@pytest.fixture
def texts(browser):
    """Waits for a CSS selector to match some text, and gives the texts of its elements."""
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    browser.get_log("browser")

    def some(selector):
        found = browser.execute_script(script, selector)
        return any(found) and found

    yield lambda selector: WebDriverWait(browser, 120, 0.05).until(lambda _: some(selector))
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert {entry["initiatorType"] for entry in loaded} == {"fetch"}
    errors = [line["message"] for line in browser.get_log("browser") if line["level"] == "SEVERE"]
    assert all("status of 401" in error for error in errors), errors
    browser.get("about:blank")


def paste(browser, text):
    script = "text.value = arguments[0]; text.dispatchEvent(new Event('input'))"
    browser.execute_script(script, text)


def test_pasted_text_is_highlighted_and_stays_text(browser, texts, client):
    browser.get(client.url)
    paste(browser, TEXT)
    expected = [entity["text"] for entity in client.tag(TEXT)[0]]
    assert texts("#found mark") == texts("#found td:first-child") == expected
    assert "Leeds" in expected
    assert texts(".sie-text") == [TEXT]
    assert not browser.find_elements("tag name", "img")


def test_the_paste_page_asks_for_the_token(browser, texts, start, model_file):
    browser.get(start(model_file, "sesame").url)
    paste(browser, TEXT)
    assert texts(".problem") == ["Enter the server's token above."]
    browser.find_element("id", "token").send_keys("sesame")
    browser.find_element("id", "tag").click()
    assert "Leeds" in texts("#found mark")


def test_every_example_of_the_api_page_can_be_sent(browser, texts, start, model_file):
    browser.get(start(model_file, "sesame").url + "/docs")
    assert texts("h2")[:2] == ["POST /tag", "GET /health"]
    assert {"texts", "documents", "confidence", "401", "413"} <= set(texts("#tag code"))
    browser.find_element("id", "token").send_keys("sesame")
    for section in browser.find_elements("tag name", "section"):
        section.find_element("tag name", "button").click()
        assert texts(f"#{section.get_attribute('id')} pre")[0].startswith("200\n")
    answer = json.loads(texts("#tag pre")[0].partition("\n")[2])
    assert "Leeds" in [entity["text"] for entity in answer["documents"][0]["entities"]]
