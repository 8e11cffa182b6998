//! The variables from which each vendor's clients take their address and their key.

use regex::Regex;
use reqwest::Url;

pub struct Vendor {
    /// A pattern for the names of its own hosts.
    hosts: Option<&'static str>,
    /// Each with the path that its clients expect a base URL to have.
    pub addresses: &'static [(&'static str, &'static str)],
    /// Its clients do not start without one of these.
    pub keys: &'static [&'static str],
    /// Its clients send these too, if they are set.
    pub other_secrets: &'static [&'static str],
    /// How its keys begin, and no other vendor's.
    pub key_prefixes: &'static [&'static str],
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    OpenAi,
    /// OpenAI's clients call it too.
    LikeOpenAi,
    /// Its clients may sign in with a token that is in no variable.
    Cloud,
    /// A framework, which speaks to any of the others.
    Framework,
    Other,
}

const BARE: Vendor = Vendor {
    hosts: None,
    addresses: &[],
    keys: &[],
    other_secrets: &[],
    key_prefixes: &[],
    kind: Kind::Other,
};

pub static VENDORS: [Vendor; 10] = [
    Vendor {
        hosts: Some(r"(\w+\.)?api\.openai\.com"),
        addresses: &[("OPENAI_BASE_URL", "/v1"), ("OPENAI_API_BASE", "/v1")],
        keys: &["OPENAI_API_KEY"],
        other_secrets: &["OPENAI_ADMIN_KEY", "OPENAI_CUSTOM_HEADERS"],
        key_prefixes: &["sk-proj-", "sk-svcacct-", "sk-admin-"],
        kind: Kind::OpenAi,
    },
    Vendor {
        hosts: Some(r"api\.anthropic\.com"),
        addresses: &[("ANTHROPIC_BASE_URL", ""), ("ANTHROPIC_API_BASE", "")],
        keys: &["ANTHROPIC_API_KEY"],
        other_secrets: &[
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_CUSTOM_HEADERS",
            "CLAUDE_CODE_OAUTH_TOKEN",
        ],
        key_prefixes: &["sk-ant-"],
        ..BARE
    },
    Vendor {
        hosts: Some(r"generativelanguage\.googleapis\.com"),
        addresses: &[
            ("GOOGLE_GEMINI_BASE_URL", ""),
            ("GEMINI_API_BASE", "/v1beta"),
        ],
        keys: &[
            "GEMINI_API_KEY",
            "GOOGLE_API_KEY",
            "GOOGLE_GENERATIVE_AI_API_KEY",
        ],
        key_prefixes: &["AIza"],
        ..BARE
    },
    Vendor {
        hosts: Some(r"([\w-]+-)?aiplatform\.([\w.]+\.)?googleapis\.com"),
        addresses: &[
            ("GOOGLE_VERTEX_BASE_URL", ""),
            ("ANTHROPIC_VERTEX_BASE_URL", "/v1"),
            ("ANTHROPIC_GOOGLE_CLOUD_BASE_URL", ""),
        ],
        keys: &["GOOGLE_API_KEY"],
        key_prefixes: &["AIza", "ya29."],
        kind: Kind::Cloud,
        ..BARE
    },
    Vendor {
        hosts: Some(r"bedrock-(runtime|mantle)\.[\w-]+\.(amazonaws\.com|api\.aws)"),
        addresses: &[
            ("ANTHROPIC_BEDROCK_BASE_URL", ""),
            ("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", ""),
            ("AWS_BEDROCK_BASE_URL", "/v1"),
            ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""),
        ],
        other_secrets: &["AWS_BEARER_TOKEN_BEDROCK", "AWS_SESSION_TOKEN"],
        kind: Kind::Cloud,
        ..BARE
    },
    Vendor {
        hosts: Some(r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com"),
        addresses: &[("AZURE_OPENAI_ENDPOINT", ""), ("AZURE_API_BASE", "")],
        keys: &["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
        other_secrets: &["AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_KEY"],
        kind: Kind::Cloud,
        ..BARE
    },
    Vendor {
        hosts: Some(r"(\w+\.)?openrouter\.ai"),
        addresses: &[
            ("OPENROUTER_BASE_URL", "/api/v1"),
            ("OPENROUTER_API_BASE", "/api/v1"),
        ],
        keys: &["OPENROUTER_API_KEY"],
        key_prefixes: &["sk-or-"],
        kind: Kind::LikeOpenAi,
        ..BARE
    },
    Vendor {
        hosts: Some(r"ollama\.com"),
        addresses: &[("OLLAMA_HOST", ""), ("OLLAMA_API_BASE", "")],
        other_secrets: &["OLLAMA_API_KEY"],
        kind: Kind::LikeOpenAi,
        ..BARE
    },
    Vendor {
        hosts: Some(r"api\.groq\.com"),
        addresses: &[("GROQ_BASE_URL", "")],
        keys: &["GROQ_API_KEY"],
        key_prefixes: &["gsk_"],
        kind: Kind::LikeOpenAi,
        ..BARE
    },
    Vendor {
        addresses: &[("MIDSCENE_MODEL_BASE_URL", "/v1")],
        keys: &["MIDSCENE_MODEL_API_KEY"],
        kind: Kind::Framework,
        ..BARE
    },
];

impl Vendor {
    pub fn owns(&self, server: &Url) -> bool {
        let host = server.host_str().unwrap_or_default();
        self.hosts.is_some_and(|hosts| {
            let whole = Regex::new(&format!("^{hosts}$")).expect("the pattern is valid");
            server.scheme() == "https" && whole.is_match(host)
        })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().chain(self.other_secrets).copied()
    }
}
