"""Prints every call, field and enumerator in the descriptor set on standard input."""
import sys

from google.protobuf import descriptor_pb2


def print_types(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            print("value", f"{scope}.{enum.name}.{value.name}", value.number)
    for message in messages:
        name = f"{scope}.{message.name}"
        for field in message.field:
            kind = field.type_name or field.Type.Name(field.type)
            print("field", f"{name}.{field.name}", field.number, field.Label.Name(field.label), kind)
        print_types(name, message.nested_type, message.enum_type)


for file in descriptor_pb2.FileDescriptorSet.FromString(sys.stdin.buffer.read()).file:
    print_types(file.package, file.message_type, file.enum_type)
    for service in file.service:
        for call in service.method:
            stream = "stream" if call.server_streaming else "one"
            print("call", f"{service.name}.{call.name}", call.input_type, stream, call.output_type)
