"""For browsers.py: Firefox or Chromium under Selenium, with a mouse, a finger and a keyboard."""

import io
import os
import shutil
from urllib.parse import urlsplit

from helpers.lab import NOTEBOOK, QUIET, find_browser
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 150  # seconds; a busy machine takes over a minute to load JupyterLab
FIREFOX_SETTINGS = {
    "dom.w3c_touch_events.enabled": 1,  # as on a touch screen
    # The server's address is a number, so no name need be looked up. The rest stops the attempts.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
CHROMIUM_FLAGS = [
    *QUIET,
    "--headless",
    "--disable-sync",
    "--no-first-run",
    "--touch-events=enabled",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Cells come into view and push the page about, so wait until the element stays put.
SETTLE = """
    const [node, scroll] = arguments;
    return (async () => {
        for (let still = 0; still < 3; ) {
            if (scroll && !still) node.scrollIntoView({block: 'center'});
            const before = JSON.stringify(node.getBoundingClientRect());
            await new Promise(done => setTimeout(() => requestAnimationFrame(done), 100));
            still = JSON.stringify(node.getBoundingClientRect()) === before ? still + 1 : 0;
        }
    })()"""

# Selenium is told where each program is. It must not fetch one, or report that it was used.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}


def programs(browser):
    """The paths of the browser and of its driver, by the package that has each."""
    if browser == "firefox":
        return {
            "Debian's firefox-esr": shutil.which("firefox-esr") or shutil.which("firefox"),
            "conda-forge's geckodriver": shutil.which("geckodriver"),
        }
    return {
        "Debian's chromium": find_browser(),
        "Debian's chromium-driver": shutil.which("chromedriver"),
    }


def launch(browser):
    program, driver = programs(browser).values()
    if browser == "firefox":
        options, start = webdriver.FirefoxOptions(), webdriver.Firefox
        options.add_argument("-headless")
        options.preferences.update(FIREFOX_SETTINGS)
        # Without this variable, Firefox ignores services.settings.server.
        environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        service = webdriver.FirefoxService(driver, env=environment)
    else:
        options, start = webdriver.ChromeOptions(), webdriver.Chrome
        options.arguments.extend(CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0))
        service = webdriver.ChromeService(driver)
    options.binary_location = program
    options.enable_bidi = True  # to hear of the page's errors
    return start(options=options, service=service)


class Page:
    """The tab in front. `front_end` is "lab" or "notebook"."""

    def __init__(self, driver, server, front_end):
        self.driver, self.server, self.front_end = driver, server, front_end
        self._errors = []
        driver.set_script_timeout(PATIENCE)
        driver.script.add_javascript_error_handler(self._note_error)
        driver.script.add_console_message_handler(
            lambda message: message.level == "error" and self._errors.append(message.text)
        )

    def _note_error(self, error):
        files = {frame["url"] for frame in (error.stacktrace or {}).get("callFrames", [])}
        # Notebook 7.7 trips over its own settings at each start, even without kqlib, and goes on
        # working. Firefox names no file for that error.
        is_notebooks = self.front_end == "notebook" and all("/static/notebook/" in f for f in files)
        if not (is_notebooks and "schema" in error.text):
            self._errors.append(f"{error.text} in {sorted(files)}")

    def problems(self):
        """The errors since the last call, and the requests that left this machine."""
        errors, self._errors = self._errors, []
        names = self.js("return performance.getEntriesByType('resource').map(each => each.name)")
        outside = [name for name in names if urlsplit(name).hostname not in (None, "127.0.0.1")]
        return errors + outside

    def js(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition, what):
        wait = WebDriverWait(self.driver, PATIENCE, poll_frequency=0.1)
        return wait.until(lambda _: condition(), f"waited in vain for {what}")

    def all(self, selector, inside=None):
        return (inside or self.driver).find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector, inside=None):
        return self.until(lambda: self.all(selector, inside), selector)[0]

    def box(self, element):
        return self.js("return arguments[0].getBoundingClientRect().toJSON()", element)

    def middle(self, element):
        box = self.box(element)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def settle(self, element, scroll=True):
        self.js(SETTLE, element, scroll)

    def resize(self, width, height):
        tab = self.driver.current_window_handle
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=tab, viewport=size)

    def picture(self, element=None):
        png = element.screenshot_as_png if element else self.driver.get_screenshot_as_png()
        return Image.open(io.BytesIO(png)).convert("RGB")

    def stroke(self, pointer, start, dx=0, dy=0):
        """Put the "mouse" or a "touch" down, move it in steps if need be, and lift it."""
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=0)
        x, y = start
        actions.pointer_action.move_to_location(round(x), round(y)).pointer_down()
        for share in (0.3, 0.6, 1) if dx or dy else ():
            actions.pointer_action.move_to_location(round(x + share * dx), round(y + share * dy))
        actions.pointer_action.pointer_up()
        actions.perform()

    def click(self, element, pointer="mouse"):
        self.stroke(pointer, self.middle(element))

    def press(self, key, holding=None):
        """The key goes to whatever has the focus."""
        actions = webdriver.ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(key).key_up(holding).perform()
        else:
            actions.send_keys(key).perform()

    def open(self, name):
        """Load the page afresh, on this notebook alone."""
        route = "lab/tree/{}?reset&" if self.front_end == "lab" else "notebooks/{}?"
        self.driver.get(f"{self.server['url']}{route.format(name)}token={self.server['token']}")
        self.resize(1280, 900)
        self.wait_for_notebook(name)

    def wait_for_notebook(self, name):
        panel = f"window.jupyterapp?.shell.currentWidget?.context?.path === '{name}' && {NOTEBOOK}"
        ready = f"return {panel}.sessionContext.session?.kernel?.status === 'idle'"
        self.until(lambda: self.js(ready) and not self.all("#jupyterlab-splash"), name)

    def close(self):
        """Save, and end the kernel."""
        self.command("docmanager:save")
        self.js(f"return {NOTEBOOK}.sessionContext.shutdown()")

    def command(self, name, **arguments):
        self.js("return jupyterapp.commands.execute(...arguments).then(() => {})", name, arguments)

    def cells(self):
        return self.js(f"return {NOTEBOOK}.model.toJSON().cells")

    def active_cell(self):
        return self.js(f"return {NOTEBOOK}.content.activeCellIndex")

    def go_to(self, number):
        """Make a cell the active one, with the focus, and return its element."""
        script = f"""
            const notebook = {NOTEBOOK}.content;
            notebook.activeCellIndex = arguments[0];
            return notebook.scrollToItem(arguments[0]).then(() => notebook.activeCell.node)"""
        cell = self.js(script, number)
        self.js("arguments[0].focus()", cell)
        return cell

    def run(self, number):
        cell = self.go_to(number)
        self.command("notebook:run-cell")
        return cell
