#include "daemon/servers/http_listener.hpp"

#include "daemon/servers/http_routes.hpp"

namespace weft::http {
namespace {

Reply read_only_reply(Server& server, const Request& request, std::string_view host_names) {
    if (!is_our_host(request.host, host_names))
        return refusal(403, "the Host header must be an IP address, localhost or a name in http_hosts");
    if (request.method != "GET" && request.method != "HEAD")
        return wrong_method("GET, HEAD", "this listener only reads; changes go through weftctl");
    if (!request.body.empty()) return refusal(413, "a request may have no body");
    return reply_to(request.target, [&] { return server.status(); });
}

Server::Options read_only_options(const Settings& settings) {
    return {.address = settings.http_listen,
            // Enough to tell a client that posts what its real mistake is.
            .longest_body = kLongestHeader,
            .time_to_answer = 30s,
            .answer = [names = settings.http_hosts](
                          Server& server, const Request& request,
                          const Respond& respond) { respond(read_only_reply(server, request, names)); },
            .reads_history = [](const Request& request) { return may_read_history(request.target); }};
}

}  // namespace

Listener::Listener(const Settings& settings, Scheduler& loop, std::function<Status()> get_status)
    : Server(read_only_options(settings), loop, std::move(get_status)) {}

}  // namespace weft::http
