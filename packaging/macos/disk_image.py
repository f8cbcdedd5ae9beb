"""From Towpath.app to a .dmg."""

import platform
import subprocess
from pathlib import Path

from towpath import __version__

TOOLS = ("ditto", "hdiutil")
OPML = "org.opml.opml"

INFO = {
    "CFBundleShortVersionString": __version__,
    "CFBundleVersion": __version__,
    "LSApplicationCategoryType": "public.app-category.news",
    "NSHighResolutionCapable": True,
    "CFBundleURLTypes": [{"CFBundleURLName": "Feed", "CFBundleURLSchemes": ["feed"]}],
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "OPML subscription list",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": [OPML],
        }
    ],
    "UTImportedTypeDeclarations": [
        {
            "UTTypeIdentifier": OPML,
            "UTTypeConformsTo": ["public.xml"],
            "UTTypeTagSpecification": {"public.filename-extension": ["opml"]},
        }
    ],
}


def build(work: Path, into: Path) -> list[Path]:
    contents = work / "image"
    contents.mkdir()
    subprocess.run(["ditto", work / "Towpath.app", contents / "Towpath.app"], check=True)
    (contents / "Applications").symlink_to("/Applications")
    file = into / f"Towpath-{__version__}-macos-{platform.machine()}.dmg"
    options = ["-volname", "Towpath", "-format", "UDZO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", contents, file], check=True)
    return [file]
