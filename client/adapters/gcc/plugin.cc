// The entry point of the GCC adapter, and the life of its pipeline. GCC has one thread and runs
// one pipeline in a process.
#include "client/adapters/gcc/gate.h"

#include <context.h>
#include <opts.h>
#include <pass_manager.h>
#include <plugin-version.h>
#include <toplev.h>

#include "client/adapters/gcc/inputs.h"
#include "client/adapters/gcc/warnings.h"
#include "lib/common/variables.h"

// GCC loads no plugin without this.
int plugin_is_GPL_compatible;

namespace bisect_gcc {
namespace {

// GCC calls exit after a crash, and a destructor would then report the pipeline as complete. So
// these are plain pointers.
Pipeline *pipeline;
Gate *gate;

// An interprocedural pass also works in these two stages, which do not ask the gate. They are
// wrapped, so that a crash in one is located.
struct IpaStages {
  void (*generate_summary)();
  unsigned (*function_transform)(cgraph_node *);
};
std::map<const opt_pass *, IpaStages> ipa_stages;

const IpaStages &announce_stage(const char *stage) {
  pipeline->announce((std::string(PassKind::of(current_pass).name()) + stage).c_str());
  return ipa_stages[current_pass];
}

void announce_ipa_stages() {
  for (opt_pass *pass = g->get_passes()->all_regular_ipa_passes; pass; pass = pass->next) {
    if (pass->type != IPA_PASS)
      continue;
    auto *ipa = static_cast<ipa_opt_pass_d *>(pass);
    ipa_stages[pass] = {ipa->generate_summary, ipa->function_transform};
    if (ipa->generate_summary)
      ipa->generate_summary = [] { announce_stage(" (summary)").generate_summary(); };
    if (ipa->function_transform)
      ipa->function_transform = [](cgraph_node *node) {
        return announce_stage(" (transform)").function_transform(node);
      };
  }
}

// GCC copies its options into the debug info and into -flto objects. Without ours there, allowing
// every step gives the very file that an ordinary build gives.
void hide_own_option(const char *own_path) {
  bool other_plugins = false;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index == OPT_fplugin_ && strcmp(option.arg, own_path) == 0)
      option.opt_index = OPT_SPECIAL_ignore;
    other_plugins |= option.opt_index == OPT_fplugin_;
  }
  // The driver adds this whenever there is a plugin.
  for (unsigned i = 0; i < save_decoded_options_count && !other_plugins; i++)
    if (save_decoded_options[i].opt_index == OPT_iplugindir_)
      save_decoded_options[i].opt_index = OPT_SPECIAL_ignore;
}

// The sections of an -flto object have a random number in their names, which only has to differ
// between objects. Equal compiles must give equal objects for a verdict to be reused.
void make_object_repeatable() {
  const char *job = getenv(ENV_JOB);
  if (flag_generate_lto && job && *job && !get_random_seed(/*noinit=*/true))
    set_random_seed(job);
}

void on_start(void *, void *plugin) {
  if (flag_syntax_only)
    return;
  make_object_repeatable();
  pipeline = new Pipeline;
  gate = new Gate(*pipeline, Examiner::start(static_cast<char *>(plugin), pipeline->handle()));
  if (pipeline->wants_required())
    announce_ipa_stages();
}

void on_gate(void *status, void *) {
  bool &run = *static_cast<bool *>(status);
  if (gate)
    run = gate->should_run(current_pass, run);
  filter_warnings();
}

void on_passes_end(void *, void *) {
  if (pipeline)
    pipeline->announce("Output");
}

void on_finish(void *, void *) {
  const char *inputs = getenv(ENV_INPUTS_FILE);
  if (pipeline && inputs && !write_inputs(inputs))
    give_up(std::string("cannot write ") + inputs + ": " + xstrerror(errno));
  delete gate;
  delete pipeline;
  gate = nullptr;
  pipeline = nullptr;
}

[[noreturn]] void hand_over_assembly(const char *path) {
  FILE *from = fopen(path, "rb");
  FILE *to =
      asm_file_name && strcmp(asm_file_name, "-") != 0 ? fopen(asm_file_name, "wb") : nullptr;
  if (!from || !to)
    _exit(EXIT_FAILURE);
  char buffer[BUFSIZ];
  while (const size_t size = fread(buffer, 1, sizeof buffer, from))
    fwrite(buffer, 1, size, to);
  _exit(ferror(from) || ferror(to) || fclose(to) != 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

std::string target_of(const plugin_gcc_version &build) {
  const char *option = strstr(build.configuration_arguments, "--target=");
  return option ? std::string(option, strcspn(option, " ")) : "";
}

// A relocated GCC has another prefix in its headers than in itself, so of the arguments of its
// configure only the target is compared.
bool is_built_for(const plugin_gcc_version &running) {
  plugin_gcc_version relocated = running;
  relocated.configuration_arguments = gcc_version.configuration_arguments;
  return plugin_default_version_check(&relocated, &gcc_version) &&
         target_of(running) == target_of(gcc_version);
}

} // namespace
} // namespace bisect_gcc

extern "C" int bisect_adapter_transformation(bisect_event event, const char *rule) {
  return bisect_gcc::pipeline ? bisect_gcc::pipeline->transformation_event(event, rule)
                              : event == BISECT_EVENT_BEGIN;
}

int plugin_init(plugin_name_args *plugin_info, plugin_gcc_version *version) {
  if (!bisect_gcc::is_built_for(*version)) {
    fprintf(stderr, "bisectd: error: the adapter was built for another build of GCC (%s, %s)\n",
            gcc_version.basever, gcc_version.datestamp);
    return 1;
  }
  if (const char *assembly = getenv(ENV_ASSEMBLY_FILE))
    bisect_gcc::hand_over_assembly(assembly);
  const char *name = plugin_info->base_name;
  bisect_gcc::hide_own_option(plugin_info->full_name);
  register_callback(name, PLUGIN_START_UNIT, bisect_gcc::on_start, plugin_info->base_name);
  register_callback(name, PLUGIN_OVERRIDE_GATE, bisect_gcc::on_gate, nullptr);
  register_callback(name, PLUGIN_ALL_PASSES_END, bisect_gcc::on_passes_end, nullptr);
  register_callback(name, PLUGIN_FINISH, bisect_gcc::on_finish, nullptr);
  return 0;
}
