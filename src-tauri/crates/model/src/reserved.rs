//! Names that the language keeps for itself.

pub const TRIGGER: &str = "trigger";
pub const LOOP_BACK: &str = "loop_back";
pub const TOOL: &str = "tool";
pub const ERROR: &str = "error";
/// Where the node type grants it, a true value here makes one execution ask for approval (RT-GATE-9).
pub const ESCALATE: &str = "require_confirmation";
pub const UNIFIED_INPUT: &str = "input";
pub const UNIFIED_OUTPUT: &str = "output";

pub const ACTIVE_BRANCHES: &str = "active_branches";
pub const STATE_UPDATE: &str = "state_update";

pub const DYNAMIC_INPUTS: &str = "dynamicInputs";
pub const DYNAMIC_OUTPUTS: &str = "dynamicOutputs";
pub const BRANCHES: &str = "branches";
pub const DEFAULT_BRANCH: &str = "default_branch";

pub const VISUAL_TYPE: &str = "nodeType";
pub const TITLE: &str = "instanceTitle";
pub const DESCRIPTION: &str = "instanceDescription";
pub const MAX_RETRIES: &str = "maxRetries";
pub const PORTS: &str = "ports";
pub const REQUIRES_CONFIRMATION: &str = "requiresConfirmation";

/// The `type` of every node that FlowDrop's editor draws (SCH-25).
pub const UNIVERSAL_NODE: &str = "universalNode";

/// Parameters that are settings only and never ports (SCH-5).
pub const CONFIG_ONLY: [&str; 3] = [DYNAMIC_INPUTS, DYNAMIC_OUTPUTS, BRANCHES];

/// Outputs that steer the engine and are never stripped (EXPO-12).
pub const ENGINE_CHANNELS: [&str; 2] = [ACTIVE_BRANCHES, STATE_UPDATE];

/// Settings that any node may hold, whether or not its form offers them.
pub const SYSTEM_CONFIG: [&str; 7] =
    [VISUAL_TYPE, TITLE, DESCRIPTION, "instanceBadge", MAX_RETRIES, PORTS, REQUIRES_CONFIRMATION];

/// What the runtime injects into a run, so no workflow input or output may be called so (R4.e, SG-2).
pub const INJECTED: [&str; 6] =
    ["__interrupt_id__", "__state__", "__messages__", "__data__", "__iterator__", "__current_item__"];

/// The parameter by which a trigger node is given what fired it.
pub const EVENT: &str = "__event__";

/// DYN-3.
pub fn is_reserved_port_name(name: &str) -> bool {
    [TRIGGER, TOOL, ERROR, LOOP_BACK, UNIFIED_INPUT, UNIFIED_OUTPUT].contains(&name)
        || [VISUAL_TYPE, TITLE, DESCRIPTION, MAX_RETRIES, PORTS].contains(&name)
        || ENGINE_CHANNELS.contains(&name)
        || CONFIG_ONLY.contains(&name)
}

/// CFG-8.
pub fn is_internal(parameter: &str) -> bool {
    parameter.starts_with("__")
}
