from axe_playwright_python.sync_playwright import Axe


def assert_usable(page):
    """No serious axe finding, in light or dark, and nothing wider than a phone."""
    for scheme, width in (("dark", 375), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        findings = Axe().run(page).response["violations"]
        serious = [
            (finding["id"], finding["nodes"][0]["html"])
            for finding in findings
            if finding["impact"] in ("serious", "critical")
        ]
        assert serious == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
