from fastapi import Request

from wayfix.server.http.guard import SITE, Manager, MapReader, grant_of, new_router, service_of
from wayfix.server.monitoring import record
from wayfix.server.service import sites
from wayfix.server.service.access import Right
from wayfix.server.service.messages import Message, SiteName
from wayfix.server.service.sites import Site, SiteEdit

router = new_router("sites")


class NewSite(Message):
    name: SiteName


@router.get("/v1/sites")
async def list_sites(request: Request) -> list[Site]:
    """The sites that the token is good for."""
    (grant := grant_of(request)).require(Right.READ_MAP)
    return await service_of(request).database.ask(lambda c: sites.described(c, grant.site_id))


@router.post("/v1/sites", status_code=201)
async def create_site(request: Request, new: NewSite) -> Site:
    grant_of(request).require_all_sites(Right.MANAGE)
    await service_of(request).database.change(lambda c: sites.create(c, new.name))
    record("site created", site=new.name, by_token_id=grant_of(request).id)
    return await service_of(request).describe(new.name)


@router.get(SITE)
async def read_site(request: Request, caller: MapReader) -> Site:
    return await service_of(request).describe(caller.site.name)


@router.patch(SITE)
async def edit_site(request: Request, caller: Manager, edit: SiteEdit) -> Site:
    await sites.edit(caller, edit)
    return await service_of(request).describe(caller.site.name)


@router.delete(SITE, status_code=204)
async def delete_site(caller: Manager) -> None:
    """Delete a site with its survey, models, history and tokens."""
    caller.grant.require_all_sites(Right.MANAGE)
    await sites.remove(caller)
    record("site deleted", site=caller.site.name, by_token_id=caller.grant.id)
