# frozen_string_literal: true

require_relative "../program"
require_relative "entry"

module Rubylab
  module Worker
    module Scripts
      # A job of benchmark-driver, which pastes the code under its prelude. So the code has the prelude's locals, its
      # refinements and its magic comment.
      class DriverJob < Entry
        # @rbs @job: driver_job

        PRELUDE = "(prelude)"
        CODE = "(benchmark)"
        FROZEN = /\A(\s*#.*\n)*?\s*#.*frozen[_-]string[_-]literal: *true/i.freeze #: Regexp

        attr_reader :scope #: Binding

        # It runs the prelude. With `whole`, a call makes all passes of the job's loop.
        #: (driver_job, whole: bool) -> void
        def initialize(job, whole:)
          passes = whole ? job[:passes].to_i : 1
          super("job", passes > 1 ? "__pass = 0; while (__pass += 1) <= #{passes}; #{job[:code]}\nend" : job[:code])
          @job = job
          check_ruby(job[:ruby])
          @scope = Program.evaluate(TOPLEVEL_BINDING, text: "#{job[:prelude]}\nbinding", file: PRELUDE, line: 1)
        end

        private

        #: (String?) -> void
        def check_ruby(least)
          numbers = [RUBY_VERSION, least.to_s].map { |version| version.split(".").map(&:to_i) }
          raise "the job has `required_ruby_version: #{least}`" if (numbers[0] <=> numbers[1]).to_i.negative?
        end

        #: (String) -> untyped
        def evaluate(text)
          Program.evaluate(scope, text: text, file: CODE, line: 1, frozen: !FROZEN.match(@job[:prelude]).nil?)
        end
      end
    end
  end
end
