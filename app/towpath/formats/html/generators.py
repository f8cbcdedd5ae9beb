"""What particular site generators, highlighters and aggregators write into a body. This module is data."""

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Classes that the site's style sheet hides, or that are the controls of a script.
DEBRIS_CLASSES = _names(
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only element-invisible "
    "preheader mcnpreviewtext "  # a newsletter's line for the inbox
    "kg-video-player-container kg-video-overlay kg-audio-player "  # Ghost
    "mejs-controls mejs-offscreen mejs__controls plyr__controls vjs-control-bar vjs-no-js jw-controls "
    "image-link-expand "  # Substack
    "mw-editsection "  # MediaWiki
    "mathjax_preview"
)
HEADING_ANCHOR_CLASSES = _names(
    "anchor anchor-link anchorjs-link hash-link header-anchor headerlink heading-anchor heading-link "
    "permalink zola-anchor"
)
LINE_NUMBER_CLASSES = _names(
    "ln lnt lineno linenos linenodiv linenumber line-number line-numbers gutter rouge-gutter blob-num "
    "hljs-ln-numbers crayon-nums giallo-ln line_numbers"
)
# Each matches a class attribute that names the language of a code block.
LANGUAGE_CLASSES = tuple(
    re.compile(pattern.replace("NAME", r"([a-z][\w+#.-]{0,30})"))
    for pattern in (
        r"(?<!\S)(?:language|lang)[-:]NAME",  # the HTML standard, Prism, Crayon
        r"(?<!\S)highlight-(?:source-|text-)?NAME",  # GitHub, Sphinx
        r"(?<!\S)brush: ?NAME",  # SyntaxHighlighter
        r"(?<!\S)src src-NAME",  # Org mode
        r"^(?:sourcecode|hljs|highlight) NAME$",  # Pandoc, highlight.js, Hexo
    )
)
LANGUAGE_ATTRIBUTES = ("data-lang", "data-language", "data-enlighter-language")

# Images that stand for words: those whose class matches, and formulas from a rendering service.
EMOJI_CLASS = re.compile(r"emoji|smil(?:ey|ie)|emoticon")
FORMULA_CLASS = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|equation|formula)(?![a-z])")
FORMULA_URL = re.compile(
    r"/latex\.php\?|//latex\.codecogs\.com/|/math/render/|/(?:mime|math)tex\b|/quicklatex"
)

# Custom elements that are a standard one under another name.
ELEMENT_ALIASES = {
    "amp-img": "img",
    "amp-anim": "img",
    "amp-video": "video",
    "amp-audio": "audio",
    "amp-iframe": "iframe",
    "amp-video-iframe": "iframe",
}
# Custom elements that name what they embed by an id: the attribute, and the URL of its page.
EMBEDS_BY_ID = {
    "amp-youtube": ("data-videoid", "https://www.youtube.com/watch?v={}"),
    "lite-youtube": ("videoid", "https://www.youtube.com/watch?v={}"),
    "amp-vimeo": ("data-videoid", "https://vimeo.com/{}"),
    "lite-vimeo": ("videoid", "https://vimeo.com/{}"),
    "amp-dailymotion": ("data-videoid", "https://www.dailymotion.com/video/{}"),
    "amp-twitter": ("data-tweetid", "https://twitter.com/i/status/{}"),
    "amp-instagram": ("data-shortcode", "https://www.instagram.com/p/{}/"),
    "amp-gist": ("data-gistid", "https://gist.github.com/{}"),
}
# Scripts that draw a page's content in their place. The group is that page's URL.
EMBEDDING_SCRIPT = re.compile(r"(https?://(?:gist\.github\.com|asciinema\.org/a)/[\w/-]+)\.js\b")

# What aggregators end an entry with, as sanitised HTML. The groups are `link`, `comments` and `count`.
AGGREGATOR_FOOTERS = tuple(
    re.compile(pattern.replace("HREF", r'[^"]++').replace("_", r"(?:\s|&nbsp;|</?(?:span|br|p|hr)>){0,20}+"))
    for pattern in (
        # Reddit
        r'(?:submitted by_<a href="HREF">[^<]*+</a>_(?:to_<a href="HREF">[^<]*+</a>_)?)?'
        r'<a href="(?P<link>HREF)">\[link\]</a>_'
        r'<a href="(?P<comments>HREF)">\[(?P<count>\d*) ?comments?\]</a>',
        # hnrss.org
        r'(?:Article URL:_<a href="(?P<link>HREF)">[^<]*+</a>_)?Comments URL:_<a href="(?P<comments>HREF)">'
        r"[^<]*+</a>_Points: \d++_# Comments: (?P<count>\d++)",
        # Hacker News, Lobsters
        r'(?:\A|<p>)<a href="(?P<comments>HREF)">Comments</a>_\Z',
    )
)

# Mastodon starts a post with its warning, after a label in the author's language.
CONTENT_WARNING = re.compile(
    r"<p><strong>(?P<label>[^<]{1,60})</strong>(?P<reason>(?:(?!</p>).)*+)</p>\s*<hr>", re.S
)
CONTENT_WARNING_LABEL = re.compile(r"(?:content warning|trigger warning|cw)\s*:?\s*", re.IGNORECASE)
MASTODON_POST = re.compile(r"/(?:@[^/]+|users/[^/]+/statuses)/\d+$")
