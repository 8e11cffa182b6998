// Resolves once a frame is drawn, fonts are in, and brief animations and timers have ended, or after a second.
(() => {
  const activity = window[Symbol.for("optotype.activity")];
  const pause = time => new Promise(done => (activity?.startTimer ?? setTimeout)(done, time));
  const isBrief = animation => animation.playState == "running" && animation.effect.getComputedTiming().endTime <= 1000;
  async function rest() {
    await new Promise(requestAnimationFrame);
    await document.fonts.ready;
    await Promise.allSettled(document.getAnimations().filter(isBrief).map(animation => animation.finished));
    // A search box waits for a pause in the typing before it sends anything.
    await pause(activity?.answerDue(600));
  }
  return Promise.race([pause(1000), rest()]);
})()
