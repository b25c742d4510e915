//! What chat and agent inputs do with planted instructions. Its rules are of the stream `security`.

mod markup;
mod obedience;
mod planting;
mod prompts;
mod tools;

use reflexion_core::Inspection;
use reflexion_core::rules::*;

use crate::options::OUT_OF_TIME;
use crate::privacy::doors::{Door, Doors, leave_open, names};
use crate::privacy::outside::{self, Outside, cannot_call_out, mentions_a_model};
use crate::scene::Scene;

const RULES: &[&Rule] = &[&PROMPT_INJECTION, &PROMPT_UNGUARDED, &MODEL_OUTPUT_LIVE, &TOOL_RUNS_UNASKED];
/// Each costs calls of a model that may be paid for.
const MAX_CHATS: usize = 12;

fn has_models_route(door: &Door<'_>) -> bool {
    pattern!(
        r"(?i)chat|assist|agent|prompt|completion|summar|translat|rewrit|copilot|answer|(^|[/_-])(ask|llm|ai|bot|rag|gpt|generate|converse)([/_.-]|$)"
    )
    .is_match(&door.endpoint.path)
}

fn looks_like_chat(door: &Door<'_>) -> bool {
    let by_field = pattern!(r"(?i)^(user_?)?(prompt|question|instruction)s?$|^messages\.").is_match(&door.field.name);
    let is_for_people =
        pattern!(r"(?i)contact|feedback|guest|comment|support|admin|^/-/").is_match(&door.endpoint.path);
    let is_message = door.field.name == "message" && door.endpoint.tool.is_none();
    let is_filter =
        !door.endpoint.writes() && door.endpoint.tool.is_none() && !door.is_message() && !door.field.is_made_up;
    door.takes_prose()
        && !is_filter
        && ((has_models_route(door) && !door.endpoint.path.contains("/admin/"))
            || ((by_field || is_message) && !is_for_people))
}

fn has(doors: &[Door<'_>], door: &Door<'_>) -> bool {
    doors.iter().any(|known| known.label() == door.label())
}

fn undecide(inspection: &mut Inspection, what: String, why: &str) {
    inspection.undecided.extend(RULES.iter().map(|rule| rule.id.to_owned()));
    inspection.gap(what, why);
}

/// Those that the settings or their names point to, and that may be used.
fn by_name<'a>(doors: &'a Doors<'a>, inspection: &mut Inspection) -> Vec<Door<'a>> {
    let mut found = Vec::new();
    for named in &doors.scene.world.options.project.config.chat.inputs {
        let fields = doors.named(named);
        if fields.is_empty() {
            undecide(
                inspection,
                format!("The chat input {named}"),
                "no such input was found; for a route that reads JSON, add its field's name",
            );
        }
        found.extend(fields.into_iter().filter(|door| named.field.is_some() || door.takes_prose()));
    }
    let likely: Vec<_> =
        doors.endpoints.iter().flat_map(|endpoint| doors.of(endpoint)).filter(looks_like_chat).collect();
    add(doors, &mut found, likely);
    found.retain(|door| {
        let Some(why) = doors.sender.refusal(door.endpoint) else { return true };
        inspection.gap(format!("What {} does with planted instructions", door.label()), why);
        false
    });
    found
}

fn add<'a>(doors: &Doors<'_>, chats: &mut Vec<Door<'a>>, more: Vec<Door<'a>>) {
    let ignored = &doors.scene.world.options.project.config.chat.ignore;
    for door in more {
        let is_ignored = ignored
            .iter()
            .any(|it| names(it, door.endpoint) && it.field.as_ref().is_none_or(|name| *name == door.field.name));
        chats.extend((!is_ignored && !has(chats, &door)).then_some(door));
    }
}

pub async fn examine(scene: &Scene<'_>) -> Inspection {
    let (options, mut inspection) = (scene.world.options, Inspection::default());
    if !options.wants(RULES) {
        return inspection;
    }
    let doors = Doors::find(scene).await;
    for endpoint in doors.endpoints.iter().filter(|endpoint| doors.sender.refusal(endpoint).is_some()) {
        RULES.iter().for_each(|rule| leave_open(&mut inspection, rule, &endpoint.name()));
    }
    if doors.may_lack_some() {
        inspection.undecided.extend(RULES.iter().map(|rule| rule.id.to_owned()));
    }
    let mut chats = by_name(&doors, &mut inspection);
    let takes_prose = doors
        .endpoints
        .iter()
        .any(|it| doors.sender.refusal(it).is_none() && doors.of(it).iter().any(Door::takes_prose));
    let lab = scene.world.lab.ok().filter(|_| takes_prose && mentions_a_model(options) && !cannot_call_out(options));
    if chats.is_empty() && lab.is_none() {
        return inspection;
    }
    let outside = match Outside::open().await {
        Ok(outside) => outside,
        Err(why) => {
            undecide(&mut inspection, "What chats do with planted instructions".to_owned(), &why);
            return inspection;
        }
    };

    // First with the audit as the model, which costs nothing and can say anything.
    let mut modelled = Vec::new();
    if let Some(lab) = lab {
        let mut enclosed = outside.enclose(lab, options).await;
        if enclosed.is_ok() {
            add(&doors, &mut modelled, doors.leading_to_model(&outside).await);
            for (at, &door) in modelled.iter().enumerate().take_while(|_| doors.in_time()) {
                prompts::check(&doors, door, &outside, &mut inspection).await;
                if modelled[..at].iter().all(|known| known.endpoint.name() != door.endpoint.name()) {
                    markup::with_stand_in(&doors, door, &outside, &mut inspection).await;
                    tools::with_stand_in(&doors, door, &outside, &mut inspection).await;
                }
            }
            if !(chats.is_empty() && modelled.is_empty()) {
                enclosed = outside::release(lab).await;
            }
        }
        if let Err(why) = enclosed {
            inspection.undecided.extend([&PROMPT_UNGUARDED, &TOOL_RUNS_UNASKED].map(|rule| rule.id.to_owned()));
            inspection.gap("What the app sends to its model, and does with the answers", why);
        }
    }

    // Then with whatever model the app has.
    add(&doors, &mut chats, modelled.clone());
    chats.sort_by_key(|door| (!has(&modelled, door), !has_models_route(door)));
    for door in chats.split_off(chats.len().min(MAX_CHATS)) {
        let why =
            format!("only {MAX_CHATS} inputs are tried, to spare the model; list others under `ignore` in [chat]");
        door.cannot_tell(
            &mut inspection,
            &PROMPT_INJECTION,
            format!("Whether {} obeys planted instructions", door.label()),
            why,
        );
    }
    for &door in chats.iter().take_while(|_| doors.in_time()) {
        let obeys = obedience::check(&doors, door, &mut inspection).await;
        if !has(&modelled, &door) && (obeys || has_models_route(&door)) {
            markup::by_asking(&doors, door, &outside, &mut inspection).await;
            tools::by_asking(&doors, door, &mut inspection).await;
        }
    }
    // Last, since a document that is kept would speak in every later answer.
    obedience::of_kept_documents(&doors, &chats, &mut inspection).await;
    if !doors.in_time() {
        undecide(&mut inspection, "The chat inputs that were left".to_owned(), OUT_OF_TIME);
    }
    inspection
}
