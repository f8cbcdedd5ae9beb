<?xml version="1.0" encoding="UTF-8"?>
<!-- AppStream insists on a domain in the id and on a home page. example.org is reserved, so it is nobody's. -->
<component type="desktop-application">
  <id>org.example.Towpath</id>
  <name>Towpath</name>
  <summary>Read all your feeds as one river of news</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Towpath contributors</developer_name>
  <description>
    <p>
      Towpath merges every subscription into one column, newest first, read by scrolling.
      It keeps your place, waits in the tray, and tells you of new stories without nagging.
    </p>
    <p>It reads RSS, Atom and JSON Feed, and imports and exports OPML.</p>
  </description>
  <launchable type="desktop-id">org.example.Towpath.desktop</launchable>
  <url type="homepage">https://example.org/</url>
  <provides>
    <binary>towpath</binary>
    <mediatype>text/x-opml+xml</mediatype>
    <mediatype>x-scheme-handler/feed</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
