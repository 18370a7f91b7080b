#include "client/adapters/gcc/examine/version.h"

#include <ssa.h>

#include <tree-eh.h>
#include <value-query.h>
#if BUILDING_GCC_MAJOR >= 16
#include <diagnostics/file-cache.h>
#endif

#include "client/adapters/gcc/base/version.h"
#include "client/adapters/gcc/examine/access.h"

namespace bisect_gcc {
namespace {

// Each gap in a value's range costs a check at each use.
constexpr unsigned most_gaps = 4;

#if BUILDING_GCC_MAJOR >= 12
constexpr int not_read_flag = EAF_NO_DIRECT_READ, not_written_flag = EAF_NO_DIRECT_CLOBBER;

bool lists_all_reads(const modref_summary &summary) { return !summary.calls_interposable; }

const modref_summary *summary_of(gcall *call) { return get_modref_function_summary(call, nullptr); }

bool read_range(tree name, irange &values) {
  return get_global_range_query()->range_of_expr(values, name);
}
#else
constexpr int not_read_flag = EAF_UNUSED, not_written_flag = EAF_NOCLOBBER;

bool lists_all_reads(const modref_summary &) { return true; }

const modref_summary *summary_of(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
  return node ? get_modref_function_summary(node) : nullptr;
}

bool read_range(tree name, irange &values) {
  value_range recorded;
  get_range_info(name, recorded);
  values = recorded;
  return true;
}
#endif

std::optional<ParameterBytes> bytes_of_access(const modref_access_node &access) {
  if (access.parm_index < 0 || !access.parm_offset_known || !access.range_info_useful_p())
    return std::nullopt;
  const int64_t bit = access.offset.to_constant();
  if (bit < 0)
    return std::nullopt;
  ParameterBytes bytes = {unsigned(access.parm_index),
                          access.parm_offset.to_constant() + bit / BITS_PER_UNIT, std::nullopt};
  if (known_size_p(access.max_size))
    bytes.size = CEIL(bit % BITS_PER_UNIT + access.max_size.to_constant(), BITS_PER_UNIT);
  return bytes;
}

std::optional<std::vector<ParameterBytes>> bound(const modref_records *records) {
  if (!records || records->every_base)
    return std::nullopt;
  std::vector<ParameterBytes> all;
  for (const auto *base : records->bases) {
    if (base->every_ref)
      return std::nullopt;
    for (const auto *reference : base->refs) {
      if (reference->every_access)
        return std::nullopt;
      for (const modref_access_node &access : reference->accesses) {
        const std::optional<ParameterBytes> bytes = bytes_of_access(access);
        if (!bytes)
          return std::nullopt;
        all.push_back(*bytes);
      }
    }
  }
  return all;
}

} // namespace

void set_function_options(gcc_options &options) {
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(cfun->decl) =
      build_optimization_node(&options, &global_options_set);
  set_cfun(cfun, /*force=*/true);
}

bool ends_storage(const gimple *statement) {
#if BUILDING_GCC_MAJOR >= 14
  return gimple_clobber_p(statement, CLOBBER_STORAGE_END);
#elif BUILDING_GCC_MAJOR >= 12
  return gimple_clobber_p(statement, CLOBBER_EOL);
#else
  return gimple_clobber_p(statement) && VAR_P(gimple_assign_lhs(statement));
#endif
}

bool begins_object(const gimple *statement) {
#if BUILDING_GCC_MAJOR >= 14
  return gimple_clobber_p(statement, CLOBBER_OBJECT_BEGIN);
#else
  return DECL_CXX_CONSTRUCTOR_P(cfun->decl) && gimple_clobber_p(statement) &&
         pointer_of(gimple_assign_lhs(statement));
#endif
}

bool is_flexible_array(tree element) {
#if BUILDING_GCC_MAJOR >= 13
  return array_ref_flexible_size_p(element);
#else
  return array_at_struct_end_p(element);
#endif
}

bool is_unreachable(const gimple *statement) {
  return gimple_call_builtin_p(statement, BUILT_IN_UNREACHABLE);
}

bool is_assumption([[maybe_unused]] const gimple *statement) {
#if BUILDING_GCC_MAJOR >= 13
  return gimple_code(statement) == GIMPLE_ASSUME;
#else
  return false;
#endif
}

bool is_basic_assembly(const gasm *assembly) {
#if BUILDING_GCC_MAJOR >= 15
  return gimple_asm_basic_p(assembly);
#else
  return gimple_asm_input_p(assembly);
#endif
}

void add_edge_to_landing_pad(gimple *statement) {
#if BUILDING_GCC_MAJOR >= 14
  make_eh_edge(statement);
#else
  make_eh_edges(statement);
#endif
}

std::string source_line(const char *file, int number) {
#if BUILDING_GCC_MAJOR >= 14
  const auto text = global_dc->get_file_cache().get_source_line(file, number);
#else
  const auto text = location_get_source_line(file, number);
#endif
  return text ? std::string(text.get_buffer(), text.length()) : "";
}

// The first is from the least value to the most, and the others are the gaps in that.
std::vector<RecordedRange> recorded_ranges(tree name) {
  std::vector<RecordedRange> ranges;
  int_range_max values;
  if (!SSA_NAME_RANGE_INFO(name) || !read_range(name, values) || values.varying_p() ||
      values.undefined_p())
    return ranges;
  tree type = TREE_TYPE(name);
  const auto add = [&](const wide_int &least, const wide_int &most, bool excluded) {
    ranges.push_back({wide_int_to_tree(type, least), wide_int_to_tree(type, most), excluded});
  };
  if (values.lower_bound() != wi::min_value(type) || values.upper_bound() != wi::max_value(type))
    add(values.lower_bound(), values.upper_bound(), false);
  for (unsigned i = 1; i < values.num_pairs() && i <= most_gaps; i++)
    if (values.upper_bound(i - 1) + 1 != values.lower_bound(i))
      add(values.upper_bound(i - 1) + 1, values.lower_bound(i) - 1, true);
  return ranges;
}

uint64_t recorded_zero_bits(tree name) {
  return SSA_NAME_RANGE_INFO(name) ? wide_int(~get_nonzero_bits(name)).to_uhwi() : 0;
}

RecordedEffects recorded_effects() {
  RecordedEffects effects;
  const modref_summary *summary = get_modref_function_summary(cgraph_node::get(cfun->decl));
  if (!summary)
    return effects;
  if (lists_all_reads(*summary))
    effects.reads = bound(summary->loads);
  if (!summary->writes_errno)
    effects.writes = bound(summary->stores);
  for (unsigned i = 0; i < summary->arg_flags.length(); i++) {
    if (summary->arg_flags[i] & not_read_flag)
      effects.not_read.insert(i);
    if (summary->arg_flags[i] & not_written_flag)
      effects.not_written.insert(i);
  }
  return effects;
}

bool has_recorded_effects(gcall *call) { return summary_of(call); }

} // namespace bisect_gcc
