# frozen_string_literal: true

require_relative "note"
require_relative "process_words"

module Rubylab
  module Notes
    # Why a server did not boot, or lost a round. A `request` is its method and path, such as "GET /topics".
    module Servers
      #: (log: Array[String]) -> Note
      def self.reset_failed(log:)
        message = "could not be reset: its `reset:` command failed"
        Note.new(:reset_failed, message, ProcessWords.with_log(message, log))
      end

      #: (status: Process::Status?, log: Array[String]) -> Note
      def self.server_exited(status:, log:)
        message = "will not boot: its server #{ProcessWords.ending(status)}"
        Note.new(:server_exited, message, ProcessWords.with_log(message, log), **ProcessWords.ending_fields(status))
      end

      #: (seconds: Float, path: String, http_status: Integer?, log: Array[String]) -> Note
      def self.server_not_ready(seconds:, path:, http_status:, log:)
        reply = http_status ? "still has status #{http_status}; set `ready:` to a path that works" : "gives no reply"
        message = "will not boot: after #{format("%g", seconds)} s, #{path} on 127.0.0.1:$PORT #{reply}"
        Note.new(:server_not_ready, message, ProcessWords.with_log(message, log), seconds:, path:, http_status:)
      end

      #: (log: Array[String]) -> Note
      def self.port_taken(log:)
        message = "will not boot: 127.0.0.1:$PORT is held by a process outside its process group. " \
                  "Keep the server in the foreground; if another program took the port, run again"
        Note.new(:port_taken, message, ProcessWords.with_log(message, log))
      end

      #: (path: String) -> Note
      def self.gauges_unreadable(path:) = Note.new(:gauges_unreadable, "gave no JSON object at #{path}", path:)

      #: (request: String, http_status: Integer) -> Note
      def self.server_error(request:, http_status:)
        Note.new(:server_error, "answered #{request} with status #{http_status}", request:, http_status:)
      end

      #: (request: String) -> Note
      def self.request_timed_out(request:) = Note.new(:request_timed_out, "timed out on #{request}", request:)

      #: (request: String) -> Note
      def self.connection_dropped(request:)
        Note.new(:connection_dropped, "dropped the connection on #{request}", request:)
      end

      #: (request: String, statuses: Array[Integer], location: String?) -> Note
      def self.no_work_done(request:, statuses:, location:)
        advice = "If that is the work to be measured, say so with `expect:`"
        if location&.start_with?("https:")
          advice = "Under Rails' force_ssl, begin the scenario with: headers \"X-Forwarded-Proto\" => \"https\""
        end
        answer = "answered every request with status #{statuses.join(" or ")}, such as #{request}"
        detail = location && "#{answer} with a redirect to #{location}"
        Note.new(:no_work_done, "#{answer}. #{advice}", detail, request:, statuses:)
      end

      #: (request: String, http_status: Integer, reference: String, expected: Integer) -> Note
      def self.statuses_differ(request:, http_status:, reference:, expected:)
        message = "answered #{request} with status #{http_status}, where #{reference.inspect} gave #{expected}"
        Note.new(:statuses_differ, message, request:, http_status:, reference:, expected:)
      end

      #: () -> Note
      def self.unequal_requests
        message = "got other requests than the rest. Build paths and bodies from the scenario's own `rand` and " \
                  "`pick`, and put what the server hands out, such as a CSRF token, in `headers:`"
        Note.new(:unequal_requests, message)
      end

      #: (cause: Note, lost: Integer, rounds: Integer) -> Note
      def self.too_many_lost_rounds(cause:, lost:, rounds:)
        message = "#{cause.message}; #{lost} of #{rounds} rounds were lost so, which is too many"
        Note.new(:too_many_lost_rounds, message, cause.detail, cause: cause.to_h, lost:, rounds:)
      end
    end
  end
end
