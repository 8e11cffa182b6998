//! A device that follows a script, so that the loop and its policies can be tested with no browser.
