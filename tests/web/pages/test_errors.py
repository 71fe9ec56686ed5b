import pytest
from django.db import OperationalError, connection


def test_an_unknown_address_gets_a_page_with_the_navigation(client, sources):
    response = client.get("/nowhere")
    assert response.status_code == 404
    assert "There is nothing at this address" in response.text
    assert 'href="/queue"' in response.text


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_the_page_for_a_failure_needs_no_database(signed_in, sources, headers):
    def broken(*_):
        raise OperationalError("The database is gone.")

    signed_in.raise_request_exception = False
    with connection.execute_wrapper(broken):
        response = signed_in.get("/queue", headers=headers)
    assert response.status_code == 500
    assert "its log says why" in response.text
    assert response["Content-Type"].startswith("text/plain" if headers else "text/html")


def test_a_private_site_tells_a_visitor_nothing_of_its_sources(client, sources, settings):
    assert "No worker is running" in client.get("/nowhere").text
    settings.REQUIRE_SIGN_IN = True
    assert "No worker is running" not in client.get("/nowhere").text
