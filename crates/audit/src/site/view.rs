//! What the in-page agent reports. The fields are filled in `page/js/content.js` and `page/js/inventory.js`.

use reflexion_core::Locator;
use serde::Deserialize;
use url::Url;

use super::risk::{self, Risk};

/// A page at one moment. Plain HTTP fills the part that markup alone can tell.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub url: String,
    pub title: String,
    pub heading: String,
    /// The start of the main text.
    pub text: String,
    /// How much of the main text is marked up as code.
    pub sample_length: usize,
    pub blank: bool,
    /// The same for two pages that read and look the same.
    pub signature: String,
    pub parsed_ms: u64,
    /// The document was still arriving.
    pub unfinished: bool,
    pub links: Vec<Link>,
    pub anchors: Vec<String>,
    /// A script listens for changes of the fragment, so a fragment need not name an element.
    pub reads_fragment: bool,
    /// Those that are broken or not loaded yet.
    pub images: Vec<Image>,
    pub suspects: Vec<Suspect>,
    pub partials: Vec<Partial>,
    pub forms: Vec<Form>,
    /// The markup of its forms and htmx elements, as scripts have left them.
    pub form_markup: String,
    pub foreign_frames: Vec<String>,
    pub dialogs: Vec<Dialog>,
    pub controls: Vec<Control>,
    pub repeats: Vec<Repeat>,
    /// A digest of the markup that the last action brought into view.
    pub revealed: Option<String>,
    /// How many tab stops came with it.
    pub revealed_stops: usize,
    /// A script may notice changes to the document, so none can be undone.
    pub watched: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Link,
    /// A link whose clicks a script takes.
    ScriptedLink,
    /// A link that asks for confirmation, or stands for another method than GET.
    GuardedLink,
    Image,
    /// An htmx attribute or a handler asks for it.
    Call,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Link {
    pub url: String,
    pub locator: Locator,
    /// A script takes its clicks, so its address may never be asked for by GET.
    pub scripted: bool,
    /// It asks for confirmation, or stands for another method than GET.
    pub guarded: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Image {
    pub url: String,
    pub locator: Locator,
    pub broken: bool,
}

/// Visible text that holds a word such as `undefined`, or template braces.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Suspect {
    pub selector: String,
    pub outline: String,
    /// The element's own text, and that of the block it is in.
    pub own: String,
    pub around: String,
    /// The heading or label that it stands under.
    pub topic: String,
    pub editable: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Partial {
    pub htmx: Htmx,
    pub locator: Locator,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Htmx {
    pub method: String,
    pub url: String,
    pub trigger: String,
    pub missing_target: Option<String>,
    /// It sends values along, so its bare address may rightly be refused.
    pub has_inputs: bool,
    pub confirms: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Form {
    pub key: String,
    pub label: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    pub locator: Locator,
    pub identity: String,
    pub modal: bool,
    /// The last action opened it.
    pub revealed: bool,
    pub buttons: Vec<DialogButton>,
    pub tab_stops: usize,
    /// A button of it is disabled until the user has answered something.
    pub awaits_answer: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct DialogButton {
    pub locator: Locator,
    /// Its label says that it closes the dialog.
    pub closes: bool,
    /// It is a link to another page.
    pub leaves: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Repeat {
    pub label: String,
    pub skipped: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Click,
    Link,
    Submit,
    Toggle,
    Field,
    Select,
    Hover,
    DoubleClick,
    RightClick,
    /// htmx loads it when it scrolls into view.
    Scroll,
    /// htmx waits for an event that no click brings.
    Event,
}

/// How plainly an element tells the user that it will do something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promise {
    /// By its tag or role.
    Declared,
    /// By looking like a button.
    Styled,
    /// By the cursor alone.
    Cursor,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyboardAccess {
    Native,
    /// It takes focus, but its keys are up to a script.
    Custom,
    /// Through a parent, a child, a twin or the arrow keys.
    Indirect,
    None,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    pub locator: Locator,
    pub kind: Kind,
    pub tag: String,
    /// Shared by controls with one place in the template and one shape of handler.
    pub group: String,
    /// Shared by those of a group whose labels and data differ only in numbers.
    pub family: String,
    /// This control, on whichever page it shows.
    pub key: String,
    /// A digest of the listeners further up, which may differ from page to page.
    pub wiring: String,
    /// Names the control in a finding's cause. It leaves the handler out, so it outlasts a failed fix.
    pub identity: String,
    /// A digest of the element that it stands in.
    pub parent: String,
    pub visible: bool,
    pub covered: bool,
    pub disabled: bool,
    pub selected: bool,
    pub promise: Promise,
    /// It is in a header, footer or navigation bar.
    pub shared: bool,
    /// It says that it opens a menu, a dialog or the like.
    pub opens_layer: bool,
    /// It asks for confirmation, or is a link that stands for another method than GET.
    pub guarded: bool,
    pub in_dialog: bool,
    pub href: Option<String>,
    pub anchor_missing: bool,
    /// The source of its own handlers, and of the global functions that they call.
    pub handler: String,
    pub delegated: bool,
    /// Its handlers keep no state outside the document, so its use can likely be undone.
    pub pure: bool,
    /// A listener further up mentions its id, class or data, or sits on a box right around it.
    pub delegated_by_name: bool,
    pub fault: Option<InlineFault>,
    pub htmx: Option<Htmx>,
    pub form: Option<FormUse>,
    /// The text of its dialog, or the heading above its form.
    pub context: String,
    pub keyboard: KeyboardAccess,
}

#[derive(Debug, Clone, Deserialize)]
pub struct InlineFault {
    /// `syntax` or `undefined`.
    pub kind: String,
    pub event: String,
    pub code: String,
    /// The compiler's message, or the missing name.
    pub detail: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FormUse {
    pub key: String,
    pub action: String,
    pub has_password: bool,
    /// It only closes its dialog.
    pub is_local: bool,
}

impl View {
    /// The addresses that the page leads to: its links, and the images that the browser has not loaded.
    pub fn references(&self) -> impl Iterator<Item = (&String, &Locator, Role)> {
        let role = |link: &Link| match (link.guarded, link.scripted) {
            (true, _) => Role::GuardedLink,
            (_, true) => Role::ScriptedLink,
            _ => Role::Link,
        };
        let images =
            self.images.iter().filter(|image| !image.broken).map(|image| (&image.url, &image.locator, Role::Image));
        self.links.iter().map(move |link| (&link.url, &link.locator, role(link))).chain(images)
    }
}

impl Control {
    /// Its label in quotes, or its tag if it has none.
    pub fn name(&self) -> String {
        if self.locator.label.is_empty() {
            format!("An unlabelled <{}>", self.tag)
        } else {
            format!("“{}”", self.locator.label)
        }
    }

    pub fn is_pressed(&self) -> bool {
        matches!(self.kind, Kind::Click | Kind::Link | Kind::Submit)
    }

    /// Whether any script can hear a click on it.
    pub fn is_heard(&self) -> bool {
        !self.handler.is_empty() || self.delegated
    }

    /// Whether a script listens to it in particular, not just to the page as a whole.
    pub fn is_addressed(&self) -> bool {
        !self.handler.is_empty() || self.delegated_by_name
    }

    /// Whether using it must have an effect. Typing into a field need not.
    pub fn must_act(&self) -> bool {
        self.is_pressed() || self.kind == Kind::Toggle
    }

    pub fn risk(&self) -> Risk {
        if !self.is_pressed() {
            return Risk::None;
        }
        let form = self.form.as_ref().filter(|_| self.kind == Kind::Submit);
        let addresses = [self.href.as_ref(), self.htmx.as_ref().map(|htmx| &htmx.url), form.map(|form| &form.action)];
        let by_address = addresses
            .into_iter()
            .flatten()
            .filter_map(|address| Url::parse(address).ok())
            .map(|url| risk::of_address(&url));
        let confirms = pattern!(r"(?i)^\W*(yes|ok|confirm|continue|proceed)\b").is_match(&self.locator.label)
            && pattern!(r"(?i)delet|remov|destroy|eras|are you sure|cannot be undone").is_match(&self.context);
        let sets_password = form.is_some_and(|form| form.has_password && form.action.contains("password"));
        let implied = [(confirms || self.guarded, Risk::Destroys), (sets_password, Risk::EndsSession)]
            .into_iter()
            .filter_map(|(holds, risk)| holds.then_some(risk));
        by_address.chain(implied).fold(risk::of_label(&self.locator.label), Risk::max)
    }
}
