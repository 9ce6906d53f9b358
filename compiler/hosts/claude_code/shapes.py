"""The shapes that Claude Code demands of its settings. It skips a whole file for one wrong value.

These are the keys for which the real program was seen to do so. It ignores keys that it does not know.
"""

_FLAGS = """
    agentPushNotifEnabled allowAllClaudeAiMcps allowManagedHooksOnly allowManagedMcpServersOnly
    allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled
    autoScrollEnabled awaySummaryEnabled axScreenReader channelsEnabled disableAgentView
    disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors
    disableCommandPluginSources disableRemoteControl disableSideloadFlags
    disableSkillShellExecution disableWorkflows emojiCompletionEnabled
    enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode
    fastModePerSessionOptIn fileCheckpointingEnabled forceRemoteSettingsRefresh
    includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled isolatePeerMachines
    prefersReducedMotion promptSuggestionEnabled remoteControlAtStartup respectGitignore
    respondToBashCommands showClearContextOnPlanAccept showThinkingSummaries showTurnDuration
    skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight
    spinnerTipsEnabled switchModelsOnFlag syncClaudeAiSkills syntaxHighlightingDisabled
    terminalProgressBarEnabled terminalTitleFromRename useAutoModeDuringPlan verbose
    voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled
    wslInheritsWindowsSettings
"""
_TEXTS = """
    advisorModel agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport
    claudeMd gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle
    plansDirectory pluginTrustMessage prUrlTemplate processWrapper requiredMaximumVersion
    requiredMinimumVersion
"""
_LISTS_OF_TEXT = """
    allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements
    disabledMcpjsonServers enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars
    pluginSuggestionMarketplaces
"""

_NUMBER = (int, float)
_COMMAND = {"type!": {"command"}, "command!": str}
_HOOK = (
    {**_COMMAND, "timeout": _NUMBER},
    {"type!": {"prompt", "agent"}, "prompt!": str, "timeout": _NUMBER},
    {"type!": {"http"}, "url!": str, "timeout": _NUMBER},
    {"type!": {"mcp_tool"}, "server!": str, "tool!": str, "timeout": _NUMBER},
)
# A broken hook for any other event is only left out.
_GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")
_MODES = {"acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"}
_SANDBOX = {
    **dict.fromkeys(("enabled", "failIfUnavailable", "autoAllowBashIfSandboxed"), bool),
    **dict.fromkeys(("allowUnsandboxedCommands", "allowAppleEvents"), bool),
    **dict.fromkeys(("enableWeakerNestedSandbox", "enableWeakerNetworkIsolation"), bool),
    **dict.fromkeys(("credentials", "ignoreViolations", "ripgrep"), dict),
    "excludedCommands": [str],
    "filesystem": {key: [str] for key in ("allowRead", "allowWrite", "denyRead", "denyWrite")},
    "network": {
        **{key: [str] for key in ("allowedDomains", "deniedDomains")},
        **{key: [str] for key in ("allowUnixSockets", "allowMachLookup")},
        **dict.fromkeys(("allowAllUnixSockets", "allowLocalBinding", "strictAllowlist"), bool),
        **dict.fromkeys(("httpProxyPort", "socksProxyPort"), int),
    },
}
SETTINGS = {
    **dict.fromkeys(_FLAGS.split(), bool),
    **dict.fromkeys(_TEXTS.split(), str),
    **{key: [str] for key in _LISTS_OF_TEXT.split()},
    **dict.fromkeys(("autoMode", "env", "pluginConfigs", "voice"), dict),
    **{key: [dict] for key in ("allowedChannelPlugins", "sshConfigs")},
    **{key: [dict] for key in ("blockedMarketplaces", "strictKnownMarketplaces")},
    **dict.fromkeys(("feedbackSurveyRate", "skillListingBudgetFraction"), _NUMBER),
    # A hook's event that stands outside `hooks`.
    **dict.fromkeys(_GUARDING_EVENTS, ()),
    "attribution": (bool, {"commit": str, "pr": str, "sessionUrl": bool}),
    "autoUpdatesChannel": {"latest", "stable", "rc"},
    "cleanupPeriodDays": range(1, 2**53),
    "defaultShell": {"bash", "powershell"},
    "disableAutoMode": {"disable"},
    "disableDeepLinkRegistration": {"disable"},
    "enabledPlugins": {"*": (bool, [str])},
    "fileSuggestion": _COMMAND,
    "forceLoginOrgUUID": (str, [str]),
    "hooks": {event: [{"matcher": str, "hooks!": [_HOOK]}] for event in _GUARDING_EVENTS},
    "modelOverrides": {"*": str},
    "parentSettingsBehavior": {"first-wins", "merge"},
    "permissions": {
        **dict.fromkeys(("allow", "ask", "deny"), list),
        "additionalDirectories": [str],
        "defaultMode": _MODES,
        "disableBypassPermissionsMode": {"disable"},
    },
    "sandbox": _SANDBOX,
    "skillListingMaxDescChars": range(1, 2**53),
    "skillOverrides": {"*": {"on", "name-only", "user-invocable-only", "off"}},
    "spinnerVerbs": {"mode!": {"append", "replace"}, "verbs!": [str]},
    "statusLine": {**_COMMAND, "padding": _NUMBER},
    "tui": {"default", "fullscreen"},
    "workflowSizeGuideline": {"unrestricted", "small", "medium", "large"},
    "worktree": {"baseRef": {"fresh", "head"}, "sparsePaths": [str], "symlinkDirectories": [str]},
}
