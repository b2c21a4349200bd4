# frozen_string_literal: true

require_relative "../../errors"
require_relative "c_binding"
require_relative "c_extension"
require_relative "child"

module Rubylab
  module Lesson
    # What came of a student's C: the compiler's words, and the output or the crash of the Ruby that called it.
    class CRun
      # @rbs @binding: CBinding
      # @rbs @seconds: Integer
      # @rbs @extension: CExtension?
      # @rbs @child: Child?

      # What `make lessons` leaves in C for the student to replace.
      BLANK = "YOUR_ANSWER"
      # Between a call and its value.
      ARROW = " => "
      SECONDS = 2
      # The limit is on processor time, which a busy machine does not use up. A program that waits gets this much more.
      WAITING_FACTOR = 5.0
      MAX_OUTPUT_BYTES = 1 << 20
      MAX_MEMORY_BYTES = 2 << 30

      # Runs `code` after the C functions that take `VALUE self` first have become methods.
      #: (String, String | Array[String], Integer, options) -> CRun
      def self.of_methods(source, code, seconds, options)
        binding = CBinding.new(source)
        Child.launch(options) do |launch|
          next new(binding, nil, launch, [], seconds) if binding.mentions?(BLANK)

          extension = CExtension.new(source, binding.header, launch.ruby, name: binding.extension_name)
          new(binding, extension, launch, ["-e", code.is_a?(Array) ? printing(code) : code], seconds)
        end
      end

      #: (Array[String]) -> String
      def self.printing(calls)
        calls.map { |call| "puts #{"#{call}#{ARROW}".dump} + ((#{call}) rescue $!.class).inspect" }.join("\n")
      end
      private_class_method :printing

      # There is no extension for C that is still blank. `arguments` go to `ruby`.
      #: (CBinding, CExtension?, Toolchain::Launch, Array[String], Integer) -> void
      def initialize(binding, extension, launch, arguments, seconds)
        unless seconds.is_a?(Integer) && seconds.positive?
          raise Error, "seconds must be a whole number above zero, not #{seconds.inspect}"
        end

        @binding = binding
        @seconds = seconds
        @extension = extension
        path = extension&.path
        @child = path && Child.new(launch, ["-r#{path}", *arguments], seconds: seconds * WAITING_FACTOR, limits:)
      end

      #: () -> bool
      def blank? = @extension.nil?

      # The C without its comments and strings, for an exercise that forbids something.
      #: () -> String
      def code = @binding.code

      #: () -> bool
      def compiled? = !@child.nil?

      # The compiler's errors and warnings.
      #: () -> Array[String]
      def messages = @extension&.messages || []

      #: () -> String
      def output = @child&.output || ""

      # What one of several calls printed as its value. Nil if it never got there.
      #: (String) -> String?
      def value_of(call) = output[/(?<![\w.])#{Regexp.escape(call + ARROW)}(.*)/, 1]

      # Whether it compiled, and ran to its end without an error.
      #: () -> bool
      def success? = @child&.status&.success? || false

      # Being stopped at a limit is no crash.
      #: () -> bool
      def crashed? = (@child&.crashed? || false) && limit_reached.nil?

      #: () -> String
      def inspect
        return "Not answered yet: write your C in place of #{BLANK}." if blank?

        child = @child
        return ["It does not compile.", *messages].join("\n") unless child

        ending = limit_reached ? [child.short_output, limit_reached] : [child.inspect, missing_method(child)]
        parts = [*messages, *ending].compact.reject(&:empty?)
        parts.empty? ? "It ran, and printed nothing. Use `p` to see a value." : parts.join("\n")
      end

      private

      #: (Child) -> String?
      def missing_method(child)
        name = child.log[/undefined (?:local variable or )?method [`'](\w+)'/, 1]
        return unless name && @binding.helper?(name)

        "Ruby cannot call #{name}. A method returns a VALUE, takes only VALUEs, and calls the first one self, " \
          "as in `VALUE #{name}(VALUE self, VALUE x)`."
      end

      # At the first limit on time comes SIGXCPU, and at the second SIGKILL.
      #: () -> Hash[Symbol, Object]
      def limits
        memory = RUBY_PLATFORM.include?("linux") ? { rlimit_as: MAX_MEMORY_BYTES } : {} #: Hash[Symbol, Object]
        { rlimit_cpu: [@seconds, @seconds + 1], rlimit_fsize: MAX_OUTPUT_BYTES, **memory }
      end

      #: () -> String?
      def limit_reached
        child = @child
        return unless child

        more = "If it should take that long, pass a larger `seconds:`."
        status = child.status
        return "It was stopped after waiting for #{(@seconds * WAITING_FACTOR).round} s. #{more}" unless status

        case Signal.signame(status.termsig || 0)
        when "XCPU" then "It was stopped after #{@seconds} s. Is there an endless loop? #{more}"
        when "XFSZ" then "It was stopped after writing #{MAX_OUTPUT_BYTES >> 20} MB. Does a loop print too much?"
        end
      end
    end
  end
end
