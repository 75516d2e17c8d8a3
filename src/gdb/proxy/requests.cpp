#include "gdb/proxy/requests.h"

#include <nlohmann/json.hpp>

#include "support/error.h"

namespace margay::gdb {
namespace {

using nlohmann::json;

json describe_object(HostObjects& objects, const json& request) {
  const shadow::HostObject& object = objects.describe(request.at("path"));
  json shadows = json::array();
  for (const shadow::ShadowFile& file : object.shadows) shadows.push_back(file.path);
  return {{"shadows", shadows}, {"problems", object.problems}};
}

json ask_agent(GpuThread& gpu, const std::string& text) {
  if (!gpu.id()) return {{"absent", true}};
  const auto reply = gpu.ask(std::string(kRequestPrefix) + text);
  if (!reply) throw Error("The GPU did not answer.");
  json answer = json::parse(*reply);
  answer["gpu_thread"] = gpu.id()->thread;
  return answer;
}

json serve(Requests& parts, const std::string& text) {
  const json request = json::parse(text);
  const std::string name = request.at("do");
  GpuThread& gpu = parts.gpu;
  const bool is_on_gpu =
      gpu.id() && parts.runner.shows_focus({gpu.id()->process, request.value("thread", 0)});

  if (name == "object") return describe_object(parts.objects, request);
  if (name == "stopped") parts.runner.note_user_stop();

  if (name == "conditions") {
    gpu.notify_standing(name, parts.filters.set(request.at("conditions"), parts.objects));
  } else if (name == "set" && request.at("name") == "api_failures") {
    gpu.mailbox().stops_at_api_failures = request.at("value") == "stop";
  } else if (name == "set") {
    gpu.notify_standing(request.at("name"), std::string(kRequestPrefix) + text);
  } else if (name == "run") {
    parts.start.terminal = request.at("terminal");
    parts.start.literal_words = request.at("literal_words");
  } else if (name == "command") {
    gpu.mailbox().follows_focus = is_on_gpu && request.at("name") != "continue";
    gpu.mailbox().enters_kernel = !is_on_gpu && request.at("name") == "step";
  } else if (is_on_gpu || !request.contains("thread")) {
    return ask_agent(gpu, text);
  }
  return json::object();
}

}  // namespace

std::string Requests::answer(const std::string& request) {
  json reply;
  try {
    reply = serve(*this, request);
  } catch (const std::exception& error) {
    reply = {{"error", error.what()}};
  }
  return reply.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace margay::gdb
