/* bisectctl runs one compile by itself to list its steps, or to see where it dies. With no adapter
 * it needs the wrapper for that, but no job is journalled and nothing is saved. */
#ifndef CLIENT_WRAPPER_ALONE_H
#define CLIENT_WRAPPER_ALONE_H

/* `request` is the value of ENV_ALONE. The environment names the trial and the job. */
_Noreturn void alone_main(const char *request, const char *program, char **argv);

#endif
