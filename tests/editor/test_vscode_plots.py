"""Verdicts and plots in real VS Code."""

import re

from playwright.sync_api import expect

COUNT_PIXELS = """(figure, [name, top]) => {
    const probe = document.createElement("canvas").getContext("2d");
    probe.fillStyle = getComputedStyle(document.body).getPropertyValue(name);
    probe.fillRect(0, 0, 1, 1);
    const wanted = probe.getImageData(0, 0, 1, 1).data;
    const canvas = figure.querySelector("canvas");
    if (!canvas) return null;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height * top);
    let count = 0;
    for (let i = 0; i < data.length; i += 4)
        count += data[i + 3] > 120 && [0, 1, 2].every((channel) => Math.abs(data[i + channel] - wanted[channel]) < 6);
    return count;
}"""
# Answers with the directives of the content security policy that refused.
TRY_TO_LOAD = """body => new Promise((resolve) => {
    const refused = [];
    document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
        if (refused.push(effectiveDirective) === 4) resolve(refused.sort());
    });
    setTimeout(() => resolve(refused), 10000);
    fetch("data:,x").catch(() => {});
    new Image().src = "data:image/png,x";
    body.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'ran'" }));
    body.append(Object.assign(document.createElement("style"), { textContent: "body { color: red }" }));
})"""


def pixels(figure, colour, top=1):
    """How many pixels in the `top` share of a chart have one of the current theme's colours."""
    for _ in range(5):  # a redraw can replace the chart between finding it and reading it
        if (count := figure.evaluate(COUNT_PIXELS, [f"--vscode-charts-{colour}", top])) is not None:
            return count
    raise AssertionError("The figure has no chart.")


def span(view):
    start, end = re.match(r"(\S+) to (\S+)", view.locator(".range").inner_text()).groups()
    return float(start), float(end)


def test_the_lens_opens_the_first_violation_and_the_plot_follows_the_theme(editor):
    editor.open("cruise.req")
    editor.lens("fail").click()
    view = editor.view
    expect(view.locator(".explanation")).to_contain_text(re.compile(r"12\.4.*ACTIVE"))
    expect(view.get_by_label("Log")).to_have_value(re.compile("wet_road"))
    start, end = span(view)
    assert 0 < start < 12.4 < end < 20

    mode = view.locator("figure", has=view.locator(".name", has_text="mode"))
    response = view.locator("figure", has=view.locator(".band", has_text=re.compile("^eventually")))
    for theme in ("light", "dark"):
        editor.set_theme(theme)
        editor.wait_for(lambda: pixels(mode, "blue") > 200 and pixels(response, "red") > 200)

    view.get_by_label("Log").select_option(label="logs/town.csv (pass)")
    expect(view.locator("main")).not_to_contain_text("12.40 s")
    expect(view.get_by_role("button", name="First violation")).to_be_hidden()


def test_a_one_sample_spike_shows_and_zooming_fetches_detail(editor):
    rows = (f"{row / 1000},{50 if row == 123_457 else row % 10}" for row in range(300_000))
    (editor.workspace / "long.csv").write_text("time,x\n" + "\n".join(rows))
    editor.open("spike.req", 'trace "long.csv"\nS-1: x shall stay below 20.\n  stl: always(x < 20)\n')
    editor.lens("fail").click()
    view = editor.view
    view.get_by_role("button", name="Whole log").click()
    expect(view.locator(".range")).to_have_text("0 to 300 s")
    signal, band = view.locator("figure").first, view.locator("figure", has=view.locator(".band")).last
    editor.wait_for(lambda: pixels(signal, "blue") > 3000)  # the whole log has arrived
    assert 0 < pixels(signal, "blue", top=0.5) < 200
    assert pixels(band, "red") > 0 and pixels(signal, "yellow") > 100

    # Three drags narrow 300 s to a few rows. Only the server knows the values between each pixel's extremes.
    for _ in range(3):
        before = span(view)
        area = signal.locator(".u-over").bounding_box()
        editor.page.mouse.move(area["x"] + 100, area["y"] + 20)
        editor.page.mouse.down()
        editor.page.mouse.move(area["x"] + 100 + area["width"] / 25, area["y"] + 20, steps=4)
        editor.page.mouse.up()
        editor.wait_for(lambda: span(view) != before)  # noqa: B023
        editor.page.wait_for_timeout(1000)
    start, end = span(view)
    assert end - start < 0.05

    def values_under_the_pointer():
        values = set()
        for step in range(1, 40):
            editor.page.mouse.move(area["x"] + area["width"] * step / 40, area["y"] + 20)
            values.add(signal.locator(".readout").inner_text())
        return values

    editor.wait_for(lambda: values_under_the_pointer() >= set("0123456789"))


def test_lens_and_plot_follow_the_log_on_disk(editor):
    log = editor.workspace / "live.csv"
    log.write_text("time,x\n0,1\n1,77\n2,1\n")
    editor.open("live.req", 'trace "live.csv"\nL-1: x shall stay below 20.\n  stl: always(x < 20)\n')
    editor.lens("fail").click()
    expect(editor.view.locator(".explanation")).to_contain_text("77")
    log.write_text("time,x\n0,1\n1,7\n2,1\n")
    expect(editor.lens("pass")).to_be_visible()
    expect(editor.view.get_by_label("Log")).to_contain_text("(pass)")
    log.unlink()
    expect(editor.view.locator("header")).to_contain_text("live.csv")
    expect(editor.view.locator("main")).to_be_hidden()


def test_the_plot_keeps_its_bearings(editor):
    def write(rows):
        log.write_text("time [s],x\n" + "".join(f"{row / 10},{77 if row == 2 else 1}\n" for row in range(rows + 1)))

    (editor.workspace / "bearings").mkdir()
    (editor.workspace / "bearings/other.csv").write_text("time [s],y\n0,1\n")
    log, view = editor.workspace / "bearings/run.csv", editor.view
    write(100)
    editor.open("bearings.req", 'trace "bearings/*.csv"\nB-1: x shall stay below 20.\n  stl: always(x < 20)\n')
    editor.lens("fail").click()
    view.get_by_label("Log").select_option("bearings/other.csv")
    expect(view.get_by_role("button", name="Zoom in")).to_be_hidden()
    view.get_by_label("Log").select_option("bearings/run.csv")
    for _ in range(3):
        view.get_by_role("button", name="Zoom in").click()
    start, end = span(view)
    assert start <= 0.2 <= end < 1
    view.get_by_role("button", name="Whole log").click()
    expect(view.locator(".range")).to_have_text("0 to 10 s")
    editor.page.locator(".tab", has_text="bearings.req").click(button="middle")
    write(300)
    expect(view.locator(".range")).to_have_text("0 to 30 s")


def test_markup_stays_text_and_the_view_can_load_nothing(editor):
    column = "<img src=x onerror=alert(1)>"
    (editor.workspace / "<b>log.csv").write_text(f"time,{column}\n0,1\n1,9\n")
    file = editor.open("markup.req", f'trace "<b>log.csv"\nM-1: <i>Low</i>.\n  stl: always(`{column}` < 5)\n')
    expect(editor.lens("fail")).to_be_visible()
    editor.go_to(file, "always")
    editor.show_hover()
    expect(editor.hover).to_contain_text(column)
    editor.keyboard.press("Escape")

    editor.lens("fail").click()
    view = editor.view
    expect(view.locator(".name").first).to_have_text(column)
    expect(view.get_by_label("Log")).to_contain_text("<b>log.csv")
    expect(view.locator("img, b, i")).to_have_count(0)
    loaded = view.locator("body").evaluate("() => performance.getEntriesByType('resource').map(({ name }) => name)")
    assert sorted(name.rpartition("/dist/")[2] for name in loaded) == ["view.css", "view.js"]
    assert view.locator("body").evaluate(TRY_TO_LOAD) == ["connect-src", "img-src", "script-src-elem", "style-src-elem"]
