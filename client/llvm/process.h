// What all the pipelines of one compiler process share. Any thread may call these.
#ifndef BISECT_LLVM_PROCESS_H
#define BISECT_LLVM_PROCESS_H

#include <string>

#include "bisect.h"

namespace bisect {

// Lives as long as the process.
bisect_context *process_context();

// Whether the user asked for LLVM's BISECT lines.
bool process_verbose();

// Whether the compiler wrapper started this process, and so has named its job.
bool process_has_job();

// Returns the key for the next pipeline, which runs on `source`. It is empty for the job's own.
std::string process_next_key(const std::string &source);

// Returns a result of libbisect, unless it is an error. Then it says why, removes the unfinished
// outputs and ends the compile with EX_TEMPFAIL.
int process_check(int result);

} // namespace bisect

#endif
