"""A simulated site keeps itself accurate through the running server."""

import time

import numpy as np
from support.waiting import until

import wayfix
from wayfix.server.maintenance.judging import judge
from wayfix.simulate import people


def send(site, scans, start_s=None):
    """As anonymous scans or, from `start_s` on, as their devices'. The mean error."""
    body = [{"wifi": scans.as_dict(row)} for row in range(len(scans))]
    for row, scan in enumerate(body if start_s else []):
        scan |= {"device": scans.device[row], "time": scans.time_s[row] + start_s}
    fixes = site.post("locate", json=body).raise_for_status().json()
    found_m = np.array([[fix["x"], fix["y"]] for fix in fixes], float)
    found_m = np.where(np.isnan(found_m), scans.xy_m.mean(axis=0), found_m)
    return np.linalg.norm(found_m - scans.xy_m, axis=1).mean()


def test_replaced_routers_are_overcome_with_nobody_touching_it(serve, office, office_file):
    server = serve(office_file, "--adapt-every", 0.5)
    site, url = server.client(server.admin_token), f"{server.url}/v1/sites/default"
    site.base_url = url
    send(site, people.traffic(office, 200, seed=4), start_s=1)
    until(lambda: "unchanged" in server.log())
    assert site.get(url).json()["model_version"] == 1

    changed = office.with_replaced(list(range(0, 16, 2)), seed=5)
    test = people.traffic(changed, 400, 1, seed=6)
    fresh_m, stale_m = send(site, people.traffic(office, 400, 1, seed=6)), send(site, test)
    send(site, people.traffic(changed, 700, seed=7), start_s=10**6)
    assert stale_m > 3 * fresh_m
    until(lambda: site.get(url).json()["model_version"] > 1)
    until(lambda: time.sleep(0.5) or send(site, test) < fresh_m + (stale_m - fresh_m) / 2)

    def reported():
        changes = [version["changes"] for version in site.get("models").json()]
        return {ap for each in changes for ap in (*each["gone"], *dict(each["renamed"]))}

    # A first update may have seen only part of the traffic.
    until(lambda: reported() == set(office.ap_ids) - set(changed.ap_ids))
    version = site.get("models").json()[0]
    assert "keep their answer" in version["verdict"]

    server.stop()
    server.start()  # With the same MODEL, which must not undo what was learned.
    assert site.get(url).json()["model_version"] >= version["version"]
    assert send(site, test) < stale_m


def test_a_candidate_that_hears_less_of_the_traffic_is_held_back(office, office_model):
    traffic = people.traffic(office, 300, 1).without_places()
    assert judge(office_model, office_model, traffic, is_surveyed=False).passes
    for n_kept, words in ((1, "knows fewer"), (4, "less steady")):
        deaf = wayfix.fit(office_model.survey, method="knn", ignore=office.ap_ids[n_kept:])
        verdict = judge(office_model, deaf, traffic, is_surveyed=False)
        assert not verdict.passes
        assert words in verdict.reason
        assert judge(deaf, office_model, traffic, is_surveyed=False).passes
