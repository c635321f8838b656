from fastapi import Request
from pydantic import BaseModel, Field

from wayfix.server.http.guard import SITE, Id, Manager, OpenRoute, grant_of, new_router, service_of
from wayfix.server.monitoring import record
from wayfix.server.service import tokens
from wayfix.server.service.access import Role
from wayfix.server.service.messages import Message, Name, Text

router, open_router = new_router("tokens"), new_router("tokens", OpenRoute)


class NewToken(Message):
    """With a `device` it speaks for that one only; without, it is a gateway for many."""

    role: Role = Field(strict=False)
    device: Name | None = None
    label: Text | None = None


class Token(BaseModel):
    id: int
    role: Role
    device: str | None
    label: str | None
    created: float


class Secret(BaseModel):
    token: str


class IssuedToken(Token, Secret):
    pass


class Me(BaseModel):
    role: Role
    site: str | None
    device: str | None
    demo: bool


class Code(Message):
    code: Text


@open_router.post("/v1/signin")
async def sign_in(request: Request, link: Code) -> Secret:
    """Trade a sign-in link's code, once, for the token of an admin of all sites."""
    token = await service_of(request).database.change(lambda c: tokens.sign_in(c, link.code))
    record("signed in by link")
    return Secret(token=token)


@router.get("/v1/me")
async def read_own_token(request: Request) -> Me:
    return Me(**grant_of(request)._asdict(), demo=hasattr(request.app.state, "demo"))


@router.get(SITE + "/tokens")
async def list_tokens(caller: Manager) -> list[Token]:
    found = await caller.database.ask(lambda c: tokens.listed(c, tokens.of_site(caller.site.id)))
    return [Token(**token) for token in found]


@router.post(SITE + "/tokens", status_code=201)
async def issue_token(caller: Manager, new: NewToken) -> IssuedToken:
    """The token itself is shown this once."""
    token = await caller.change(lambda c, site: tokens.issue(c, site.id, **dict(new)))
    record("token issued", site=caller.site.name, token_id=token["id"], by_token_id=caller.grant.id)
    return IssuedToken(**token)


@router.delete(SITE + "/tokens/{token_id}", status_code=204)
async def revoke_token(caller: Manager, token_id: Id) -> None:
    await caller.change(lambda c, site: tokens.revoke(c, token_id, tokens.of_site(site.id)))
    record("token revoked", site=caller.site.name, token_id=token_id, by_token_id=caller.grant.id)
