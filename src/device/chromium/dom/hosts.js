// Only custom elements and these may have a shadow root. No script can tell whether one has a closed root.
const MAY_HAVE_SHADOW = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
