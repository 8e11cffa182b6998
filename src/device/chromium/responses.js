(() => {
  const elements = [...document.querySelectorAll('*')];
  const hasHandler = element => element.getAttributeNames().some(name => name.startsWith('on'));
  const hidesContent = element => element.shadowRoot || element.matches('iframe, frame, object, embed');
  // A script can answer any input, and so can what we cannot see into.
  const mayDoAnything = document.scripts.length > 0 || elements.some(hasHandler) || elements.some(hidesContent);

  const controls = 'a, area, button, input, select, textarea, summary, label, video, audio, [tabindex], [contenteditable]';
  const overflows = element => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  const isScroller = element => element == document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflow);
  const moves = document.getAnimations().some(animation => animation.playState != 'finished') || !!document.querySelector('video, meta[http-equiv=refresh i]');
  return {
    clicks: mayDoAnything || !!document.querySelector(controls),
    scrolls: mayDoAnything || elements.some(element => overflows(element) && isScroller(element)),
    changes: mayDoAnything || moves || document.readyState != 'complete',
  };
})()
