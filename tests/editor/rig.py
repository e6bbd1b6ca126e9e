"""A test rig's workbook of 100 requirements and its logs, and the steps that bring them into VS Code."""

from openpyxl import Workbook
from playwright.sync_api import expect

SENTENCES = {
    "RIG-1": "The speed shall never exceed 130 km/h.",
    "RIG-2": "The pressure shall never exceed 8 bar.",
    "RIG-3": "The temperature shall stay below the coolant's limit.",
    "RIG-4": "The rig shall be easy to clean.",
    "RIG-5": "The housing shall be painted blue.",
} | {f"RIG-{number}": f"The speed shall stay below {200 + number} km/h." for number in range(6, 101)}
LOGS_WORST_FIRST = ["runs/run_7.csv", "runs/run_2.csv", "runs/run_10.csv"]


def write_logs(folder, excess=92):
    """Their clocks start at 100 s. Run 7 has a spike to `excess` at 25 s, and is at 95 from 50 to 54 s."""
    (folder / "runs").mkdir(exist_ok=True)
    for name in LOGS_WORST_FIRST:
        planted = {250: excess} | dict.fromkeys(range(500, 540), 95) if "7" in name else {}
        rows = (f"{100 + row / 10:.1f},{row % 100},5,{planted.get(row, 70 + row // 60)}" for row in range(700))
        (folder / name).write_text("time [s],speed [km/h],pressure [bar],temperature [degC]\n" + "\n".join(rows) + "\n")


def import_workbook(editor, sentences, target):
    book = Workbook()
    book.active.append(["Test rig specification"])
    book.active.append(["Section", "Requirement", "ID"])
    for row, (id, sentence) in enumerate(sentences.items()):
        book.active.append(["Limits" if row < 5 else "Speed grades", sentence, id])
    book.save(editor.workspace / "rig.xlsx")
    editor.command("stlsmith: Import requirements")
    editor.pick("rig.xlsx")
    editor.pick(target)
    expect(editor.notification("added")).to_be_visible()
    return editor.workspace / "rig.req"


def attach_logs(editor, file):
    editor.keyboard.press("Control+Home")
    editor.keyboard.insert_text('trace "runs/*.csv"\n\n')
    editor.save(file, "trace")


def review_the_first_five(editor):
    """Accepts two drafts, mends and accepts the third, skips the fourth, and has the fifth inspected."""

    def press(key, id, button):
        expect(editor.view.locator("h1")).to_contain_text(f"{id} ·")
        expect(editor.view.get_by_role("button", name=button)).to_be_visible()
        editor.keyboard.press(key)

    press("a", "RIG-1", "Accept")
    press("a", "RIG-2", "Accept")
    press("m", "RIG-3", "Mend")
    editor.page.locator(".quick-input-box input").fill("always(temperature < 90)")
    editor.keyboard.press("Enter")
    expect(editor.view.locator("h1")).to_contain_text("not reviewed")
    press("a", "RIG-3", "Accept")
    press("s", "RIG-4", "Mend")
    press("v", "RIG-5", "Verified another way")
    expect(editor.row("inspection")).to_be_visible()
    editor.keyboard.press("Enter")
    press("q", "RIG-6", "Accept")
    expect(editor.page.locator("iframe.webview")).to_have_count(0)
