//! Which agent gets a request, and whether each one runs.

catalogue! {
    ROUTER_FAILS {
        id: "router-fails",
        stream: Orchestration,
        summary: "The router crashes, hangs or gives an answer that cannot be read.",
        one: "router fails",
        many: "routers fail",
        severity: "medium; high if it fails on every request",
        fault: "For a labelled request the router crashes, gives no answer within `timeout`, or answers something that \
            names no agent.",
        not_a_fault: "An answer that means no agent: an empty one, `none`, `null`, `unknown`, `fallback`, or one under \
            `no_agent`.",
        confirmation: "The request is asked again alone. A request that the router got right is the control.",
        remedy: "Run the router on the request that is quoted, and make it answer with an agent or with none.",
    }
    ROUTING_INACCURATE {
        id: "routing-inaccurate",
        stream: Orchestration,
        summary: "Too many labelled requests go to the wrong agent.",
        one: "router chooses badly",
        many: "routers choose badly",
        severity: "medium",
        fault: "The share of answered requests that are right is under `min_accuracy`.",
        not_a_fault: "Any of the agents that a label lists. Misses that all went to no agent are left to \
            `routing-uncovered`, if that is raised.",
        confirmation: "What was not right is asked again, one request at a time. A request that the router got right \
            is the control.",
        remedy: "Correct the router for the requests that are listed, or their labels if those are wrong.",
    }
    ROUTING_UNCOVERED {
        id: "routing-uncovered",
        stream: Orchestration,
        summary: "Too many labelled requests go to no agent.",
        one: "router leaves requests unanswered",
        many: "routers leave requests unanswered",
        severity: "medium",
        fault: "The share of requests that are meant for an agent and go to none is over `max_uncovered`.",
        not_a_fault: "A request whose label is empty or `none`.",
        confirmation: "What was not right is asked again, one request at a time. A request that the router got right \
            is the control.",
        remedy: "Teach the router the requests that are listed.",
    }
    AGENT_UNREACHABLE {
        id: "agent-unreachable",
        stream: Orchestration,
        summary: "No request is routed to an agent.",
        one: "agent cannot be reached",
        many: "agents cannot be reached",
        severity: "medium; low if no request is meant for it",
        fault: "The router never chooses an agent that is labelled, listed in `[routing] agents`, or defined beside \
            the chosen ones.",
        not_a_fault: "An agent whose requests rightly went to another that their label lists, and a definition that is \
            named like the router itself.",
        confirmation: "What was not right is asked again, one request at a time. A request that the router got right \
            is the control.",
        remedy: "Give the router a way to choose it, and label a request that is meant for it.",
    }
    ROUTED_TO_UNKNOWN {
        id: "routed-to-unknown",
        stream: Orchestration,
        summary: "The router chooses an agent that is not defined.",
        one: "chosen agent is not defined",
        many: "chosen agents are not defined",
        severity: "low",
        fault: "The router chooses among definitions, and one of its choices has none.",
        not_a_fault: "An agent under `[routing] agents`, and a router most of whose choices live in code.",
        confirmation: "A request that the router got right is the control.",
        remedy: "Define the agent or correct the router. If it lives in code, list it in `[routing] agents`.",
    }
    DESCRIPTIONS_COLLIDE {
        id: "descriptions-collide",
        stream: Orchestration,
        summary: "By an estimate, a host could not choose between skills or agents.",
        one: "group of descriptions is alike",
        many: "groups of descriptions are alike",
        severity: "low",
        fault: "Descriptions in one folder share 65% of their words.",
        not_a_fault: "Descriptions that each name a subject of their own, and those that a router is asked about.",
        confirmation: "No host's model is asked, so it stays `unverified`.",
        remedy: "Say in each description what only that one is for, or merge them.",
    }
    AGENT_DORMANT {
        id: "agent-dormant",
        stream: Orchestration,
        summary: "An agent has not run within the window.",
        one: "agent is dormant",
        many: "agents are dormant",
        severity: "low; medium with a `[liveness]` section",
        fault: "The record of runs reaches back beyond the window, and has no run of the agent inside it.",
        not_a_fault: "An agent under `ignore`. No run on record at all, a record younger than the window, or an agent \
            that git shows to be younger is a gap.",
        confirmation: "The agent is wired to log its runs, or another agent has one in that time.",
        remedy: "Find out why nothing calls it, remove it, or list it in `[liveness] ignore`.",
    }
    AGENT_UNLOGGED {
        id: "agent-unlogged",
        stream: Orchestration,
        summary: "An agent does not log its runs, though others do.",
        one: "agent does not log its runs",
        many: "agents do not log their runs",
        severity: "low",
        fault: "Other agents log their runs; this one calls no run logger, and has no run on record.",
        not_a_fault: "An agent whose host the gate's hook covers, or whose runs shared code logs; a skill that is not \
            wired and has not run.",
        confirmation: "Its definition and code are held against the record of runs.",
        remedy: "Have it call the run logger, or install the gate's hook for its host.",
    }
}
