"""Drawn pictures, and stories that point to them."""

from io import BytesIO

from PIL import Image

from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from towpath.model.stories import View

RED, BLUE = (200, 30, 30), (30, 30, 200)


def encoded(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def drawn(width=400, height=300, colour=RED, kind="PNG"):
    return encoded(Image.new("RGB", (width, height), colour), kind)


def colour_at(pixels, x=0, y=0):
    start = (y * pixels.width + x) * 4
    return tuple(pixels.rgba[start : start + 3])


def is_near(colour, wanted):
    return all(abs(one - other) < 12 for one, other in zip(colour[:3], wanted, strict=True))


async def story_with(
    library, publisher, text=None, *, name="Swing bridge", host="127.0.0.1", head="", **more
):
    """The one story of a new feed. A host under .test makes the feed a public one."""
    path = f"/feed-{len(publisher.routes)}"
    feed = await follow(
        library, publisher.serve(path, rss(item(name, text=text, **more), head=head), host=host)
    )
    return (await stories(library, View(feed_id=feed.id)))[0]


def animated(colours, kind="GIF", size=(400, 300), **options):
    first, *rest = (Image.new("RGB", size, colour) for colour in colours)
    return encoded(first, kind, save_all=True, append_images=rest, **options)


def svg(content, size='width="40" height="20"'):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {names} {size}>{content}</svg>".encode()
