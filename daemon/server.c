/* One thread waits on the completion queue. It receives each call's request, queues the call for
 * the loop, and frees it once the loop's answer has gone out. */
#include "server.h"

#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_posix.h>
#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

enum { EXPECTED_CALLS = 64, DRAIN_TICK_US = 2000, DRAIN_LIMIT_US = 5 * G_USEC_PER_SEC };

struct server {
  struct event_base *loop;
  server_handler *handler;
  void *context;
  grpc_server *core;
  grpc_server_credentials *plain_text;
  grpc_completion_queue *completions;
  GThread *thread;
  GAsyncQueue *arrived;
  struct event *wake;
  bool draining;
  /* Atomic. Every call, plus one until gRPC's shutdown completes. */
  int references;
  /* Atomic. Calls that the handler was given, and whose answer has not gone out. */
  int accepted;
};

struct server_call {
  server *owner;
  enum { CALL_EXPECTED, CALL_RECEIVING, CALL_ANSWERING } phase;
  bool accepted;
  grpc_call *core;
  grpc_call_details details;
  grpc_metadata_array metadata;
  grpc_byte_buffer *request;
  grpc_byte_buffer *reply;
  grpc_slice message;
  int cancelled;
};

static void must_start(grpc_call_error error) {
  if (error != GRPC_CALL_OK)
    g_error("gRPC refused an operation: %s", grpc_call_error_to_string(error));
}

static void expect_call(server *self) {
  server_call *call = g_new0(server_call, 1);
  call->owner = self;
  call->message = grpc_empty_slice();
  grpc_call_details_init(&call->details);
  grpc_metadata_array_init(&call->metadata);
  g_atomic_int_inc(&self->references);
  must_start(grpc_server_request_call(self->core, &call->core, &call->details, &call->metadata,
                                      self->completions, self->completions, call));
}

/* gRPC aborts if an operation starts on a queue that is shut down, so the last user shuts it. */
static void release(server *self) {
  if (g_atomic_int_dec_and_test(&self->references))
    grpc_completion_queue_shutdown(self->completions);
}

static void call_free(server_call *call) {
  server *self = call->owner;
  grpc_byte_buffer_destroy(call->request);
  grpc_byte_buffer_destroy(call->reply);
  grpc_call_details_destroy(&call->details);
  grpc_metadata_array_destroy(&call->metadata);
  if (call->core)
    grpc_call_unref(call->core);
  grpc_slice_unref(call->message);
  if (call->accepted)
    g_atomic_int_add(&self->accepted, -1);
  g_free(call);
  release(self);
}

static void advance(server *self, server_call *call, bool success) {
  if (!success || call->phase == CALL_ANSWERING) {
    call_free(call);
  } else if (call->phase == CALL_EXPECTED) {
    expect_call(self);
    call->phase = CALL_RECEIVING;
    grpc_op receive = {GRPC_OP_RECV_MESSAGE, .data.recv_message.recv_message = &call->request};
    must_start(grpc_call_start_batch(call->core, &receive, 1, call, NULL));
  } else {
    g_async_queue_push(self->arrived, call);
    event_active(self->wake, 0, 0);
  }
}

static void *watch_completions(void *context) {
  server *self = context;
  for (;;) {
    grpc_event next =
        grpc_completion_queue_next(self->completions, gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
    if (next.type == GRPC_QUEUE_SHUTDOWN)
      return NULL;
    if (next.tag == self)
      release(self);
    else
      advance(self, next.tag, next.success);
  }
}

static void answer(server_call *call, rpc_code code) {
  grpc_op operations[] = {
      {.op = GRPC_OP_SEND_INITIAL_METADATA},
      {GRPC_OP_RECV_CLOSE_ON_SERVER, .data.recv_close_on_server.cancelled = &call->cancelled},
      {GRPC_OP_SEND_STATUS_FROM_SERVER,
       .data.send_status_from_server = {.status = (grpc_status_code)code,
                                        .status_details = call->reply ? NULL : &call->message}},
      {GRPC_OP_SEND_MESSAGE, .data.send_message.send_message = call->reply},
  };
  call->phase = CALL_ANSWERING;
  size_t count = G_N_ELEMENTS(operations) - !call->reply;
  must_start(grpc_call_start_batch(call->core, operations, count, call, NULL));
}

void server_reply(server_call *call, GBytes *reply) {
  grpc_slice slice =
      grpc_slice_from_copied_buffer(g_bytes_get_data(reply, NULL), g_bytes_get_size(reply));
  call->reply = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  answer(call, RPC_OK);
}

void server_refuse(server_call *call, rpc_code code, const char *message) {
  call->message = grpc_slice_from_copied_string(message);
  answer(call, code);
}

static void deliver(server *self, server_call *call) {
  grpc_byte_buffer_reader reader;
  if (self->draining) {
    server_refuse(call, RPC_UNAVAILABLE, "the daemon is stopping; try again once it is back");
    return;
  }
  if (!call->request || !grpc_byte_buffer_reader_init(&reader, call->request)) {
    server_refuse(call, RPC_INVALID_ARGUMENT, "the call has no request message");
    return;
  }
  grpc_slice request = grpc_byte_buffer_reader_readall(&reader);
  grpc_byte_buffer_reader_destroy(&reader);
  g_clear_pointer(&call->request, grpc_byte_buffer_destroy);
  g_autofree char *path = g_strndup((const char *)GRPC_SLICE_START_PTR(call->details.method),
                                    GRPC_SLICE_LENGTH(call->details.method));
  call->accepted = true;
  g_atomic_int_inc(&self->accepted);
  self->handler(self->context, call, path,
                (bytes){GRPC_SLICE_LENGTH(request), GRPC_SLICE_START_PTR(request)});
  grpc_slice_unref(request);
}

/* Takes only the calls that are there now, so that a flood cannot starve timers and commits. */
static void on_wake(G_GNUC_UNUSED evutil_socket_t fd, G_GNUC_UNUSED short what, void *context) {
  server *self = context;
  for (int left = g_async_queue_length(self->arrived); left > 0; left--)
    deliver(self, g_async_queue_pop(self->arrived));
}

server *server_new(struct event_base *loop, server_handler *handler, void *context) {
  grpc_init();
  grpc_arg options[] = {
      {GRPC_ARG_INTEGER, GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH,
       .value.integer = PROTOCOL_MAX_MESSAGE_BYTES},
      {GRPC_ARG_INTEGER, GRPC_ARG_ENABLE_CHANNELZ, .value.integer = 0},
      /* A compiler does not read its socket between calls, so it would leave pings unanswered. */
      {GRPC_ARG_INTEGER, GRPC_ARG_HTTP2_BDP_PROBE, .value.integer = 0},
  };
  server *self = g_new(server, 1);
  *self = (server){
      .loop = loop,
      .handler = handler,
      .context = context,
      .core = grpc_server_create(&(grpc_channel_args){G_N_ELEMENTS(options), options}, NULL),
      .plain_text = grpc_insecure_server_credentials_create(),
      .completions = grpc_completion_queue_create_for_next(NULL),
      .arrived = g_async_queue_new(),
      .wake = event_new(loop, -1, 0, on_wake, self),
      .references = 1,
  };
  grpc_server_register_completion_queue(self->core, self->completions, NULL);
  grpc_server_start(self->core);
  for (int i = 0; i < EXPECTED_CALLS; i++)
    expect_call(self);
  self->thread = g_thread_new("completions", watch_completions, self);
  return self;
}

void server_adopt(server *self, int socket_fd) {
  grpc_server_add_channel_from_fd(self->core, socket_fd, self->plain_text);
}

static void run_until_zero(server *self, const int *count, gint64 deadline_us) {
  while (g_atomic_int_get(count) > 0 && g_get_monotonic_time() < deadline_us) {
    event_base_loopexit(self->loop, &(struct timeval){.tv_usec = DRAIN_TICK_US});
    event_base_dispatch(self->loop);
  }
}

void server_free(server *self) {
  self->draining = true;
  /* The limit is for a client that does not read its reply. */
  run_until_zero(self, &self->accepted, g_get_monotonic_time() + DRAIN_LIMIT_US);
  grpc_server_shutdown_and_notify(self->core, self->completions, self);
  grpc_server_cancel_all_calls(self->core);
  run_until_zero(self, &self->references, G_MAXINT64);
  g_thread_join(self->thread);
  grpc_server_destroy(self->core);
  grpc_completion_queue_destroy(self->completions);
  grpc_server_credentials_release(self->plain_text);
  grpc_shutdown_blocking();
  event_free(self->wake);
  g_async_queue_unref(self->arrived);
  g_free(self);
}
