def test_the_heatmap_page_keeps_its_colours_in_print_and_fits_a_phone(ksent, trained_folder, page, tmp_path):
    output = tmp_path / "heatmap.html"
    assert ksent("explain", "배송이 너무 별로예요", "--model", trained_folder, "--html", output).code == 0
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(output.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(media="print")
    marks = page.locator("span[title]").evaluate_all("marks => marks.map(m => getComputedStyle(m).printColorAdjust)")
    assert set(marks) == {"exact"}
