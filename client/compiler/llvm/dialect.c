#include "client/compiler/llvm/dialect.h"

/* Options whose value is the next word, in any supported version. tests/system/options.test checks
 * these against the table and the parser of each installed compiler. */
static const char clang_valued[] =
    " -A -B -D -F -G -I -L -MF -MJ -MQ -MT -T -Tbss -Tdata -Ttext -U -V -Xanalyzer -Xassembler"
    " -Xclang -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xlinker -Xmicrosoft-visualc-tools-root"
    " -Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root"
    " -Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root -Xopenmp-target"
    " -Xpreprocessor -Zlinker-input -alias_list -allowable_client -arch -arch_only"
    " -arcmt-migrate-report-output -b -bundle_loader -ccc-arcmt-migrate -ccc-gcc-name"
    " -ccc-install-dir -ccc-objcmt-migrate -client_name -compatibility_version -current_version"
    " -cxx-isystem -darwin-target-variant -darwin-target-variant-triple -dependency-dot"
    " -dependency-file -dsym-dir -dumpdir -dylib_file -dylinker_install_name -e"
    " -exported_symbols_list -fdebug-compilation-dir -fexperimental-openacc-macro-override"
    " -filelist -fmodule-implementation-of -fmodules-user-build-path -fnew-alignment -force_load"
    " -framework -ftrapv-handler -fxray-always-instrument= -fxray-attr-list="
    " -fxray-instruction-threshold -fxray-instruction-threshold= -fxray-instrumentation-bundle="
    " -fxray-modes= -fxray-never-instrument= -gen-cdb-fragment-path -hlsl-entry"
    " -iapinotes-modules -idirafter -iframework -iframeworkwithsysroot -imacros -image_base"
    " -imultilib -include -include-pch -init -install_name -interface-stub-version= -iprefix"
    " -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore"
    " -iwithsysroot -l -lazy_framework -lazy_library -meabi -mllvm -mmlir -module-dependency-dir"
    " -mthread-model -multiply_defined -multiply_defined_unused -o -object-file-name"
    " -pagezero_size -read_only_relocs -reexport_framework -reexport_library -resource-dir"
    " -rpath -seg1addr -seg_addr_table -seg_addr_table_filename -segs_read_only_addr"
    " -segs_read_write_addr -serialize-diagnostics -specs -stdlib++-isystem -sub_library"
    " -sub_umbrella -target -u -umbrella -undefined -unexported_symbols_list -validator-version"
    " -vfsoverlay -weak_framework -weak_library -weak_reference_mismatches -working-directory -x"
    " -z /validator-version --CLASSPATH --analyzer-output --assert --bootclasspath --classpath"
    " --config --define-macro --dyld-prefix --encoding --extdirs --for-linker --force-link"
    " --imacros --include --include-directory --include-directory-after --include-prefix"
    " --include-with-prefix --include-with-prefix-after --include-with-prefix-before --language"
    " --library-directory --mhwdiv --no-system-header-prefix --output --output-class-directory"
    " --param --prefix --print-file-name --print-prog-name --resource --rtlib"
    " --serialize-diagnostics --specs --std --stdlib --sysroot --system-header-prefix"
    " --undefine-macro --vfsoverlay ";
static const char clang_two_valued[] = " -sectobjectsymbols -segaddr ";
static const char clang_three_valued[] = " -sectalign -sectcreate -sectorder -segcreate -segprot ";
static const char frontend_valued[] =
    " -D -F -I -MQ -MT -U -add-plugin -analyze-function -analyzer-checker -analyzer-config"
    " -analyzer-config-compatibility-mode -analyzer-constraints -analyzer-disable-checker"
    " -analyzer-dump-egraph -analyzer-inline-max-stack-depth -analyzer-inlining-mode"
    " -analyzer-max-loop -analyzer-output -analyzer-purge -analyzer-store"
    " -arcmt-migrate-report-output -as-secure-log-file -ast-dump-filter -ast-merge"
    " -aux-target-cpu -aux-target-feature -aux-triple -c-isystem -chain-include"
    " -code-completion-at -coverage-data-file -coverage-notes-file -cxx-isystem"
    " -darwin-target-variant-triple -default-function-attr -dependency-dot -dependency-file"
    " -diagnostic-log-file -dumpdir -dwarf-debug-flags -error-on-deserialized-decl"
    " -exception-model -fbracket-depth -fcaret-diagnostics-max-lines -fconstant-string-class"
    " -fconstexpr-backtrace-limit -fconstexpr-depth -fconstexpr-steps -fcuda-include-gpubinary"
    " -fdebug-compilation-dir -fdiagnostics-format -fdiagnostics-show-category -ferror-limit"
    " -fexperimental-openacc-macro-override -fmacro-backtrace-limit -fmodule-feature"
    " -fmodule-implementation-of -fmodules-user-build-path -fopenmp-host-ir-file-path"
    " -foperator-arrow-depth -fspell-checking-limit -ftabstop -ftemplate-backtrace-limit"
    " -ftemplate-depth -ftrapv-handler -ftype-visibility -function-alignment -fvisibility"
    " -fxray-always-instrument= -fxray-attr-list= -fxray-instruction-threshold"
    " -fxray-instruction-threshold= -fxray-instrumentation-bundle= -fxray-modes="
    " -fxray-never-instrument= -header-include-file -hlsl-entry -iapinotes-modules -idirafter"
    " -iframework -iframeworkwithsysroot -imacros -include -include-pch -interface-stub-version="
    " -internal-externc-isystem -internal-iframework -internal-isystem -iprefix -iquote"
    " -isysroot -isystem -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -load"
    " -main-file-name -mdebug-pass -meabi -mfloat-abi -mfpmath -mlimit-float-precision"
    " -mlink-bitcode-file -mlink-builtin-bitcode -mlink-cuda-bitcode -mllvm -mmlir"
    " -module-dependency-dir -mregparm -mrelocation-model -msmall-data-limit"
    " -mt-migrate-directory -mthread-model -mtp -o -objc-isystem -objcxx-isystem"
    " -object-file-name -opt-record-file -opt-record-format -opt-record-passes -pic-level"
    " -plugin -record-command-line -remap-file -resource-dir -serialize-diagnostic-file"
    " -source-date-epoch -split-dwarf-file -split-dwarf-output -stack-protector"
    " -stack-protector-buffer-size -stack-usage-file -target-abi -target-cpu -target-feature"
    " -target-linker-version -triple -tune-cpu -validator-version -vfsoverlay -working-directory"
    " -x /validator-version --imacros --include --vfsoverlay ";
/* Those with a slash may have a dash instead. */
static const char cl_valued[] =
    " /AI /D /F /FI /FU /Fe: /Fi: /Fo: /Fp: /I /Tc /Tp /U /diasdkdir /external:I /headerUnit"
    " /headerUnit:angle /headerUnit:quote /imsvc /o /reference /sourceDependencies"
    " /sourceDependencies:directives /vctoolsdir /vctoolsversion /winsdkdir /winsdkversion"
    " /winsysroot -G -Xclang -Xclangas -Xcuda-ptxas -Xflang -Xlinker -ccc-install-dir"
    " -darwin-target-variant -fdebug-compilation-dir -fmodule-implementation-of"
    " -gen-cdb-fragment-path -meabi -mllvm -mmlir -mthread-model -object-file-name -resource-dir"
    " -rpath -target -vfsoverlay -x --config --vfsoverlay ";

/* These have one value joined to them, and another in the next word. */
static const char *const clang_valued_prefixes[] = {"-Xarch_", "-Xoffload-linker",
                                                    "-Xopenmp-target=", NULL};

static const struct {
  const char *own;
  const char *usual;
} cl_forms[] = {
    {"/c", "-c"},
    {"/E", "-E"},
    {"/EP", "-E"},
    {"/P", "-E"},
    {"/TC", "-xc"},
    {"/TP", "-xc++"},
    {"/Zs", "-fsyntax-only"},
    /* CodeView holds the command line. */
    {"/Z7", "-grecord-command-line"},
    {"/Zi", "-grecord-command-line"},
};

/* clang-cl needs "/clang:" before the options that we add, but heeds these only without it. */
static const char cl_takes[] = " -fno-integrated-cc1 -fno-crash-diagnostics -fsyntax-only -w ";

static const char more_sources[] = " .CC .CXX .cppm .ccm .cxxm .c++m .iim .pcm .ast .cl .ll .bc ";

static unsigned clang_values(const char *word) {
  if (option_listed(clang_three_valued, word))
    return 3;
  if (option_listed(clang_two_valued, word))
    return 2;
  return option_listed(clang_valued, word) || option_has_prefix(word, clang_valued_prefixes);
}

static driver_option look_up_cl(const char *word) {
  const char *slashed = option_join("/", word + 1);
  if (g_str_has_prefix(slashed, "/link"))
    return (driver_option){"/link", OPTION_TAKES_THE_REST};
  unsigned values = option_listed(cl_valued, slashed) || option_listed(cl_valued, word);
  for (size_t i = 0; i < G_N_ELEMENTS(cl_forms); i++)
    if (g_str_equal(slashed, cl_forms[i].own))
      return (driver_option){cl_forms[i].usual, 0};
  if (g_str_has_prefix(slashed, "/o") && !g_str_has_prefix(slashed, "/openmp"))
    return (driver_option){option_join("-", word + 1), values};
  /* Such as -MD and -LD, which mean something else to the other drivers. */
  bool its_own = g_ascii_isupper(word[1]) || word[1] == 'o' || word[1] == 's';
  return (driver_option){its_own ? slashed : word, values};
}

static driver_option look_up_driver(const char *word) {
  return (driver_option){option_brief_form(word), clang_values(word)};
}

static driver_option look_up_frontend(const char *word) {
  bool valued = option_listed(frontend_valued, word) || g_str_has_prefix(word, "-plugin-arg-");
  return (driver_option){word, valued};
}

/* A driver warns of an option that it has no use for, and the build may make that an error. */
static void spell_for_driver(GPtrArray *options) {
  g_ptr_array_insert(options, 0, g_strdup(CLANG_START_MARK));
  g_ptr_array_add(options, g_strdup(CLANG_END_MARK));
}

static void spell_for_cl(GPtrArray *options) {
  for (guint i = 0; i < options->len; i++) {
    g_autofree char *word = options->pdata[i];
    options->pdata[i] = g_strconcat(option_listed(cl_takes, word) ? "" : "/clang:", word, NULL);
  }
  spell_for_driver(options);
}

enum { CLANG_TRAITS = DIALECT_ENDS_OPTIONS | DIALECT_RECORDS_FLAGS };

static const driver_dialect plain_dialect = {.traits = CLANG_TRAITS,
                                             .look_up = look_up_driver,
                                             .spell_added = spell_for_driver,
                                             .more_sources = more_sources};
static const driver_dialect cpp_dialect = {.traits = CLANG_TRAITS | DIALECT_ONLY_PREPROCESSES,
                                           .look_up = look_up_driver,
                                           .spell_added = spell_for_driver,
                                           .more_sources = more_sources};
static const driver_dialect cl_dialect = {.traits = CLANG_TRAITS | DIALECT_MSVC_STYLE,
                                          .look_up = look_up_cl,
                                          .spell_added = spell_for_cl,
                                          .more_sources = more_sources};
static const driver_dialect frontend_dialect = {.traits = CLANG_TRAITS | DIALECT_FRONTEND,
                                                .look_up = look_up_frontend,
                                                .more_sources = more_sources};

static const char *mode_by_name(const char *program) {
  g_autofree char *name = g_ascii_strdown(path_name(program), -1);
  if (g_str_has_prefix(name, "cl.") || g_str_equal(name, "cl") || strstr(name, "clang-cl"))
    return "cl";
  return strstr(name, "clang-cpp") ? "cpp" : "gcc";
}

const driver_dialect *clang_dialect(char *const *words) {
  if (g_strcmp0(words[1], "-cc1") == 0)
    return &frontend_dialect;
  const char *mode = mode_by_name(words[0]);
  for (; *words; words++)
    if (g_str_has_prefix(*words, "--driver-mode="))
      mode = *words + strlen("--driver-mode=");
  if (g_str_equal(mode, "cl"))
    return &cl_dialect;
  return g_str_equal(mode, "cpp") ? &cpp_dialect : &plain_dialect;
}

/* zig's other commands are passed on, as a preprocessor is. */
const driver_dialect *zig_dialect(char *const *words) {
  static const driver_dialect cc = {.traits = CLANG_TRAITS | DIALECT_SUBCOMMAND,
                                    .look_up = look_up_driver,
                                    .more_sources = more_sources};
  return words[1] && option_listed(" cc c++ ", words[1]) ? &cc : &cpp_dialect;
}

static driver_option look_up_flang(const char *word) {
  static const char valued[] = " -J -Xflang -fintrinsic-modules-path -module-dir ";
  return option_listed(valued, word) ? (driver_option){word, 1} : look_up_driver(word);
}

const driver_dialect *flang_dialect(char *const *words) {
  static const driver_dialect driver = {.traits = CLANG_TRAITS, .look_up = look_up_flang};
  return g_strcmp0(words[1], "-fc1") == 0 ? &cpp_dialect : &driver;
}
