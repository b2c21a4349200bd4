# frozen_string_literal: true

require "json"
require_relative "../errors"
require_relative "../text"

module Rubylab
  module Processes
    # The one way between Ruby and Python. docs/contributing.md has the protocol, and link.py is the other end.
    #
    # Whichever language was started first starts the other, and from then on either may call. A side that waits for an
    # answer serves the calls that come meanwhile, so there is never a third process.
    class Link
      # @rbs @socket: IO
      # @rbs @services: _Services?
      # @rbs @lines: Thread::Queue
      # @rbs @unanswered: Integer
      # @rbs @serving: bool

      # It names the descriptor on which a child finds its link.
      VARIABLE = "RUBYLAB_LINK"

      # The other side has gone.
      class Closed < Error; end

      # The block runs if the other side goes, by whatever signal, while one of its calls is being served.
      #: (IO, ?_Services?) ?{ () -> void } -> void
      def initialize(socket, services = nil, &on_abandoned)
        @socket = socket.binmode
        @services = services
        @lines = Thread::Queue.new
        @unanswered = 0
        @serving = false
        Thread.new do
          read_lines
          on_abandoned&.call if @serving
        end
      end

      # The `services` answer what the other side asks meanwhile.
      #: (String, json_object, ?_Services?) -> untyped
      def call(name, arguments, services = @services)
        usual = @services
        @services = services
        start(name, arguments)
        finish
      ensure
        @services = usual
      end

      # Lets the other side work while we do something else.
      #: (String, json_object) -> void
      def start(name, arguments)
        finish
        write({ call: name, arguments:, folder: Dir.pwd })
        @unanswered += 1
      end

      # Waits for the answer to the call that was started, if there is one.
      #: () -> untyped
      def finish
        return if @unanswered.zero?

        answer = serve or raise Closed, "the link is closed"
        @unanswered -= 1
        error = answer[:error] or return answer[:value]
        raise Interrupt, error[:message] if error[:kind] == "interrupted"

        raise error[:kind] == "fault" ? Fault : Error, error[:message]
      end

      # Serves calls until an answer comes, which it returns, or until the link closes.
      #: () -> json_object?
      def serve
        while (line = @lines.pop)
          message = from_wire(JSON.parse(line.force_encoding(Encoding::UTF_8), symbolize_names: true, allow_nan: true))
          return message unless message.key?(:call)

          write(answer_to(message))
        end
      end

      #: () -> void
      def close = @socket.close

      private

      #: () -> void
      def read_lines
        @socket.each_line { |line| @lines << line }
      rescue IOError, Errno::ECONNRESET
        nil
      ensure
        @lines.close
      end

      #: (json_object) -> json_object
      def answer_to(message)
        @serving = true
        services = @services or raise ArgumentError, "nothing is served here"
        { value: services.answer(message[:call], message[:arguments]) }
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError, Interrupt => e
        { error: Error.describe(e) }
      ensure
        @serving = false
      end

      #: (json_object) -> void
      def write(message)
        @socket.write("#{JSON.generate(to_wire(message), allow_nan: true)}\n")
      rescue Errno::EPIPE, Errno::ECONNRESET
        raise Closed, "the link is closed"
      end

      # A path need not be UTF-8, which JSON is.
      #: (untyped) -> untyped
      def to_wire(value)
        return map_within(value) { |item| to_wire(item) } unless value.is_a?(String)

        text = value.dup.force_encoding(Encoding::UTF_8)
        text.valid_encoding? ? text : { "$bytes": value.unpack1("H*") }
      end

      #: (untyped) -> untyped
      def from_wire(value)
        return Text.utf8([value[:$bytes]].pack("H*")) if value.is_a?(Hash) && value.key?(:$bytes)

        map_within(value) { |item| from_wire(item) }
      end

      #: (untyped) { (untyped) -> untyped } -> untyped
      def map_within(value, &)
        case value
        when Hash then value.transform_values(&)
        when Array then value.map(&)
        else value
        end
      end
    end
  end
end
