//! Tells a login that stands in a page's place from one that the user asked to measure.

use optotype_base::error::{Result, reject};
use optotype_base::pattern;
use reqwest::Url;

use super::look::Look;
use super::storage_state::StorageState;

const UNAUTHORIZED: u16 = 401;

/// What the user gave us to get in with.
pub enum Login {
    None,
    Saved(StorageState),
    InBrowser,
}

impl Login {
    pub fn expect_page(&self, asked: &str, look: &Look) -> Result<()> {
        if look.status == UNAUTHORIZED {
            return self.refuse(asked, "its server answered HTTP 401, and wants a login");
        }
        if is_address_of_login(asked) {
            return Ok(());
        }
        let has_moved = place(asked) != place(&look.address);
        // Single sign-on asks first for a name alone, or shows only buttons.
        let is_first_step = look.is_brief && is_address_of_login(&look.address);
        if has_moved && (look.is_login_form || is_first_step) {
            let shown = without_query(&look.address);
            return self.refuse(asked, &format!("it redirects to a login at {shown}"));
        }
        if shows_form_unasked(asked, look) && !matches!(self, Self::None) {
            return self.refuse(asked, "it shows a login form");
        }
        Ok(())
    }

    /// `cause` is why the browser did not load the page.
    pub fn expect_no_challenge(&self, asked: &str, cause: &str) -> Result<()> {
        if cause.ends_with("ERR_INVALID_AUTH_CREDENTIALS") {
            reject!(
                "{} asks for a name and a password; put them in its address, as in \
                 http://NAME:PASSWORD@HOST, or give --cdp URL of a browser that is signed in",
                without_query(asked)
            );
        }
        Ok(())
    }

    fn refuse(&self, asked: &str, what: &str) -> Result<()> {
        match self {
            Self::None => reject!(
                "{what}; sign in with --storage-state FILE, which \
                 `npx playwright codegen --save-storage FILE URL` saves, or with --cdp URL of a \
                 browser that is signed in. To measure the login itself, give its own address"
            ),
            Self::Saved(state) => reject!(
                "{what}, and {}; save --storage-state again while signed in at this address, or \
                 give --cdp URL of a browser that is signed in",
                state.why_it_failed(asked)
            ),
            Self::InBrowser => reject!(
                "{what}; sign in at this address in the browser that --cdp names, outside a \
                 private window, or give --storage-state FILE in its place"
            ),
        }
    }
}

pub fn shows_form_unasked(asked: &str, look: &Look) -> bool {
    look.is_login_form && !is_address_of_login(asked) && !asked.starts_with("file:")
}

/// A login's address may hold tokens in its name, its query, and after a `#` or a `;`.
pub fn without_query(address: &str) -> String {
    let address = pattern!(r"^(\w+://)[^/@]*@").replace(address, "$1");
    let found = pattern!(r"^[^?#;]*(#!?/[^?&=;]*)?").find(&address);
    format!("{:.200}", found.map_or("", |it| it.as_str()))
}

/// The same for addresses that a server would take for one page.
fn place(address: &str) -> String {
    let address = Url::parse(address).map_or(address.to_owned(), String::from);
    let address = without_query(&address);
    let place = pattern!(r"^\w+://(www\.)?").replace(&address, "");
    place.trim_end_matches(['/', '#', '!']).to_owned()
}

fn is_address_of_login(address: &str) -> bool {
    let path = pattern!(
        r"(?i)/((log|sign)[-_]?(in|on)|wp-login|sso|auth|authorize|sessions?/new)(\.\w+|/identifier)?$"
    );
    path.is_match(&place(address))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_known_by_the_end_of_its_path() {
        for (address, is_login) in [
            ("http://shop.test/admin/login/?next=/admin/", true),
            ("http://shop.test/users/sign_in", true),
            ("http://shop.test/#/login?back=orders", true),
            ("http://shop.test/wp-login.php", true),
            (
                "https://id.test/realms/a/protocol/openid-connect/auth?x=1",
                true,
            ),
            ("http://shop.test/admin/auth/user/", false),
            ("http://shop.test/orders?from=/login", false),
            ("http://shop.test/reports/logins", false),
        ] {
            assert_eq!(is_address_of_login(address), is_login, "{address}");
        }
    }

    #[test]
    fn an_address_is_shown_without_what_may_be_a_token() {
        for (address, shown) in [
            ("http://ann:pw@a.test/in?state=4f2", "http://a.test/in"),
            ("http://a.test/in;jsessionid=4f2", "http://a.test/in"),
            ("http://a.test/#access_token=4f2", "http://a.test/"),
            ("http://a.test/#/in?code=4f2", "http://a.test/#/in"),
        ] {
            assert_eq!(without_query(address), shown);
        }
    }
}
