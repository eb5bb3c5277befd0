// HTTP requests and replies, apart from any socket.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft::http {

constexpr std::string_view kJson = "application/json";
constexpr std::size_t kLongestHeader = 8192;

struct Request {
    std::string method;
    std::string target;
    /// These two headers are empty if they are missing.
    std::string host;
    std::string authorization;
    std::string body;
    bool has_origin = false;
    /// The client's IP address.
    std::string client;
};

struct Reply {
    unsigned code = 200;
    std::string_view content_type;
    std::string body;
    /// Further ones, by name and value.
    std::vector<std::pair<const char*, std::string>> headers;
};

Reply refusal(unsigned code, std::string_view cause);
/// 405, for a target that takes only `methods`.
Reply wrong_method(std::string methods, std::string_view cause);

/// Reads one request from bytes as they arrive.
class RequestReader {
public:
    explicit RequestReader(std::size_t longest_body);
    ~RequestReader();

    /// Takes anything. False while there is neither a request nor a refusal.
    bool take(std::string_view bytes);
    /// Empty if the request is sound.
    const std::optional<Reply>& refused() const { return refused_; }
    /// Moves it out.
    Request release();

private:
    struct Parser;
    void parse();

    std::unique_ptr<Parser> parser_;
    std::size_t longest_body_;
    std::string unparsed_;
    std::size_t parsed_bytes_ = 0;
    std::optional<Reply> refused_;
};

}  // namespace weft::http
