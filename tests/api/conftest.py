import pytest
from django.test import Client

from triage.models.tokens import Token


class Api(Client):
    """Speaks JSON, below /api/v1."""

    def __init__(self, token=None):
        super().__init__(headers={"Authorization": f"Bearer {token}"} if token else {})

    def call(self, method, route, body=None, **query):
        url = route if route.startswith("http") else f"/api/v1{route}"
        if method == "get":
            return self.get(url, query)
        return getattr(self, method)(url, "" if body is None else body, "application/json", query_params=query)

    def read(self, route, **query):
        response = self.call("get", route, **query)
        assert response.status_code == 200, response.content
        return response.json()

    def numbers(self, **query):
        return [item["number"] for item in self.read("/items", **query)["items"]]


@pytest.fixture
def api_for(sources):
    return Api


@pytest.fixture
def anyone(api_for):
    return api_for()


@pytest.fixture
def token(maintainer):
    return Token.objects.issue(maintainer, "tests")


@pytest.fixture
def writer(api_for, token):
    return api_for(token)


@pytest.fixture
def read_only(api_for, maintainer):
    return api_for(Token.objects.issue(maintainer, "tests", read_only=True))
