#include "client/adapters/gcc/pipeline.h"

#include <opts.h>
#include <sysexits.h>
#include <version.h>

#include "client/adapters/gcc/dump.h"
#include "lib/common/variables.h"
#include "lib/unskippable.h"

namespace bisect_gcc {
namespace {

constexpr char unskippable[] =
    "GCC could not skip these optimizations: the folding of expressions (try -fwrapv), "
    "the lowering of switches and vectors, constant propagation (ccp4) where intrinsics "
    "need it, instruction selection (expand), register allocation (ira, reload), "
    "shrink-wrapping (try -fno-shrink-wrap), the tidying of jumps (try "
    "-fno-crossjumping) and the target's own last pass (mach).";

std::string failure_reason;

std::string environment_value(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

int check(int result) {
  if (result < 0)
    give_up(failure_reason.empty() ? bisect_strerror(result) : failure_reason);
  return result;
}

// A partition's input is RANDOM.ltransN.o. The padding makes keys sort as the numbers do.
std::string partition_key() {
  const std::string input = num_in_fnames ? in_fnames[0] : "";
  const std::string mark = ".ltrans";
  const size_t at = input.rfind(mark);
  char key[sizeof "partition 4294967295"];
  snprintf(key, sizeof key, "partition %04u",
           at == std::string::npos ? 0 : unsigned(atoi(&input[at + mark.size()])));
  return key;
}

// Empty stands for the job's own key. In a link, the whole-program analysis gets that key, so that
// it is numbered before the partitions that it makes.
std::string pipeline_key() {
  const bool has_job = !environment_value(ENV_JOB).empty();
  if (flag_ltrans)
    return (has_job ? "" : "link: ") + partition_key();
  if (has_job)
    return "";
  if (in_lto_p)
    return "link";
  return main_input_filename && *main_input_filename ? main_input_filename : "-";
}

// Asking for an assembler name that is not set yet would make one, which changes the numbers in
// later names. So the source's name serves until then.
const char *symbol_of(tree function) {
  tree name =
      DECL_ASSEMBLER_NAME_SET_P(function) ? DECL_ASSEMBLER_NAME_RAW(function) : DECL_NAME(function);
  const char *text = name ? IDENTIFIER_POINTER(name) : "";
  return text + (text[0] == '*');
}

// Names a file as bisectctl names a source: relative to the root, unless the two share only "/".
// `root` ends in a slash.
std::string relative_to(const std::string &root, const std::string &path) {
  size_t shared = 0;
  for (size_t i = 0; i < root.size() && i < path.size() && root[i] == path[i]; i++)
    if (root[i] == '/')
      shared = i + 1;
  if (shared <= 1)
    return path;
  std::string up;
  for (size_t i = shared; i < root.size(); i++)
    if (root[i] == '/')
      up += "../";
  return up + path.substr(shared);
}

// In a link, GCC names a source relative to the link's folder. The name may become the culprit's
// source, which must be relative to the work tree.
const char *in_work_tree(const char *file) {
  static const std::string root = environment_value(ENV_WORK_TREE) + '/';
  static std::map<std::string, std::string> known;
  const auto [entry, is_new] = known.try_emplace(file, file);
  if (is_new && root.size() > 1) {
    char *real = lrealpath(file);
    entry->second = relative_to(root, real);
    free(real);
  }
  return entry->second.c_str();
}

} // namespace

void give_up(const std::string &reason) {
  fprintf(stderr, "bisectd: error: %s\n", reason.c_str());
  exit(EX_TEMPFAIL);
}

Pipeline::Pipeline()
    : context_(bisect_context_new()), verbose_(environment_value(ENV_VERBOSE) == "1") {
  check(context_ ? 0 : BISECT_ERROR_MEMORY);
  bisect_context_set_log(
      context_, [](void *, const char *message) { failure_reason = message; }, nullptr);
  const std::string key = pipeline_key();
  const std::string compiler = "gcc " + std::string(version_string, strcspn(version_string, " "));
  bisect_pipeline_info info = {};
  info.size = sizeof info;
  info.key = key.c_str();
  info.compiler = compiler.c_str();
  info.stage = in_lto_p ? BISECT_STAGE_LINK : BISECT_STAGE_COMPILE;
  check(bisect_pipeline_open(context_, &info, &handle_));
  pipeline_set_unskippable(handle_, unskippable);
  wants_ = bisect_pipeline_wants(handle_);
  counters_.attach(handle_);
}

Pipeline::~Pipeline() {
  end_step();
  check(bisect_pipeline_close(handle_));
  bisect_context_free(context_);
}

bool Pipeline::tell(const char *pass, const char *const *aliases, uint32_t flags) {
  end_step();
  bisect_step step = {};
  step.size = sizeof step;
  step.pass = pass;
  step.aliases = aliases;
  step.flags = flags;
  step.unit = BISECT_UNIT_MODULE;
  if (cfun) {
    step.unit =
        cfun->curr_properties & PROP_rtl ? BISECT_UNIT_MACHINE_FUNCTION : BISECT_UNIT_FUNCTION;
    step.symbol = symbol_of(cfun->decl);
  }
  if (cfun && wants_detail()) {
    const expanded_location place = expand_location(DECL_SOURCE_LOCATION(cfun->decl));
    if (place.line && place.file)
      step.file = in_lto_p ? in_work_tree(place.file) : place.file;
    step.line = place.line;
  }
  const bool run = check(bisect_should_run(handle_, &step));
  // A compile that has just resumed from a checkpoint has another plan.
  wants_ = bisect_pipeline_wants(handle_);
  return run;
}

bool Pipeline::decide(const PassKind &pass, uint32_t flags) {
  const bool run = tell(pass.name(), pass.aliases(), flags);
  if (run)
    counters_.start_step();
  if (verbose_)
    fprintf(stderr, "BISECT: %srunning pass (%" PRIu64 ") %s on %s\n", run ? "" : "NOT ",
            bisect_pipeline_steps(handle_), pass.name(), cfun ? symbol_of(cfun->decl) : "[module]");
  if (run && wants_detail())
    dump_before(bisect_pipeline_steps(handle_));
  return run;
}

void Pipeline::announce(const char *work) {
  if (wants_required())
    tell(work, nullptr, BISECT_STEP_REQUIRED);
}

void Pipeline::end_step() {
  counters_.end_step();
  bisect_step_end(handle_);
}

int Pipeline::transformation_event(bisect_event event, const char *rule) {
  return check(bisect_transformation_event(handle_, event, rule));
}

void Pipeline::report_change(bool changed) { bisect_step_changed(handle_, changed); }

} // namespace bisect_gcc
