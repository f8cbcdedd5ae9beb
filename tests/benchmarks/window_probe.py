"""The real program, with a stopwatch inside. It takes orders on standard input and answers in JSON lines.

Nothing is imported before the program would import it, so that its launch is as it always is.
"""

import os
import sys
import time
from importlib.machinery import PathFinder

FRAME_SECONDS = 1 / 60
BEAT_MILLISECONDS = 4
READING_SECONDS = 1  # for which the user looks at the preview of an import


class AfterImport:
    def __init__(self, name, then):
        self._name, self._then = name, then
        sys.meta_path.insert(0, self)

    def find_spec(self, name, path, target=None):
        if name != self._name:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), self._then(module))
        return spec


def keep_to_loopback(guard):
    """The large library's made-up hosts lead to the picture server, and other names lead nowhere."""
    import socket

    async def resolve(host, port):
        if host.startswith("127.0.1.") and host.removeprefix("127.0.1.").isdecimal():
            return [guard.Address(host, on_private_network=True)]
        if host == "pictures.test" or (host.startswith("feed") and host.endswith(".invalid")):
            return [
                guard.Address("127.0.0.1", on_private_network=False, port=int(os.environ["PICTURE_PORT"]))
            ]
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    guard.system_resolver = resolve


def say(answer):
    import json

    print(json.dumps(answer), flush=True)


def watch_first_card(card):
    from PySide6.QtCore import QTimer

    paint = card.SummaryCard.paint

    def first(*arguments):
        card.SummaryCard.paint = paint
        paint(*arguments)
        QTimer.singleShot(0, lambda: say({"painted": time.monotonic(), "cpu": time.process_time()}))

    if "--hidden" not in sys.argv and not os.environ.get("NO_CARDS"):
        card.SummaryCard.paint = first


def take_orders(integration):
    import asyncio

    follow = integration.DesktopIntegration.follow

    def following(self, *arguments):
        follow(self, *arguments)
        asyncio.get_running_loop().add_reader(0, Probe(self.parent()).obey)

    integration.DesktopIntegration.follow = following


class Probe:
    def __init__(self, window):
        self._window = window
        self._library = window.context.library

    def obey(self):
        async def answer(name, *numbers):
            say(await getattr(self, name)(*map(int, numbers)))

        if order := sys.stdin.readline().split():
            task = self._window.context.run(answer(*order))
            task.add_done_callback(lambda task: os._exit(1) if task.exception() else None)
        else:
            os._exit(1)

    async def close(self):
        return self._window.close()

    async def layout(self, number):
        from towpath.gui.river.layouts.choice import LayoutKind

        self._window.river.choose_layout(list(LayoutKind)[number])
        return self._window.river.layout_kind

    async def scroll(self, pixels, cards, least_frames=0):
        """As a touchpad does. A frame runs from when it was due until it has been sent to the screen."""
        import asyncio

        from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
        from PySide6.QtGui import QWheelEvent
        from PySide6.QtWidgets import QApplication

        view, frames, passed, images = self._window.river.cards, [], [], []
        cpu = [(time.thread_time(), time.process_time())]
        done, timer, due = asyncio.Event(), QTimer(), time.perf_counter()
        watch = view.passed.connect(lambda stories: passed.append(len(stories)))
        place, distance = QPointF(200, 200), QPoint(0, -pixels)
        how = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.ScrollUpdate, False)

        def frame():
            nonlocal due
            started = min(due, time.perf_counter())
            QApplication.sendEvent(view.viewport(), QWheelEvent(place, place, distance, distance, *how))
            QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
            now = time.perf_counter()
            frames.append((now - started) * 1000)
            cpu.append((time.thread_time(), time.process_time()))
            due = max(due + FRAME_SECONDS, now)
            if sum(passed) < cards or len(frames) < least_frames:
                timer.start(int((due - now) * 1000))
            else:
                done.set()

        loader = self._window.river._images
        arrivals = loader.ready.connect(lambda: images.append(1))
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.setSingleShot(True)
        timer.timeout.connect(frame)
        timer.start(0)
        await done.wait()
        view.disconnect(watch)
        loader.disconnect(arrivals)
        return {"frames": frames, "cpu": cpu, "pictures": len(images)}

    async def refresh(self):
        done = await self._library.poller.refresh(force=True)
        return {"checked": done.checked, "added": done.new_stories, "failed": len(done.failed)}

    async def import_list(self):
        """Seconds from pressing Import until each thing is on screen. Done is pressed as soon as it shows."""
        import asyncio
        from pathlib import Path

        from towpath.gui.dialogs.imports.import_dialog import start_import

        async def until(condition):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(BEAT_MILLISECONDS / 1000)
            return time.perf_counter()

        def is_full():
            shown = cards.on_screen()
            return cards.isVisible() and shown and shown[-1] is not cards.stories[-1]

        cards = self._window.river.cards
        dialog = start_import(self._window.context, self._window, Path(os.environ["LIST_TO_IMPORT"]))
        await until(dialog.primary.isEnabled)
        await asyncio.sleep(READING_SECONDS)
        started, cpu = time.perf_counter(), time.thread_time()
        dialog.primary.click()
        stored = await until(dialog.cancel.isHidden)
        dialog.primary.click()
        await until(is_full)
        cards.viewport().repaint()
        return {
            "feeds stored s": stored - started,
            "full screen s": time.perf_counter() - started,
            "GUI CPU s": time.thread_time() - cpu,
        }

    async def stalls(self):
        """The gaps between the beats of a quick timer, during a refresh."""
        from itertools import pairwise

        from PySide6.QtCore import Qt, QTimer

        beats, timer, cpu = [time.perf_counter()], QTimer(), time.thread_time()
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: beats.append(time.perf_counter()))
        timer.start(BEAT_MILLISECONDS)
        done = await self.refresh()
        timer.stop()
        gaps = [(b - a) * 1000 for a, b in pairwise([*beats, time.perf_counter()])]
        return {**done, "gaps": gaps, "cpu": time.thread_time() - cpu}


def install():
    AfterImport("towpath.net.ssrf_guard", keep_to_loopback)
    AfterImport("towpath.gui.river.layouts.cards", watch_first_card)
    AfterImport("towpath.gui.desktop.integration", take_orders)
