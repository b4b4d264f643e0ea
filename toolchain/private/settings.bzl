"""The flags of the toolchains."""

visibility("//toolchain/...")

def _bool_flag_impl(ctx):
    return [config_common.FeatureFlagInfo(value = str(ctx.build_setting_value))]

bool_flag = rule(implementation = _bool_flag_impl, build_setting = config.bool(flag = True))
