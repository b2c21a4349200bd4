# frozen_string_literal: true

require_relative "../../errors"
require_relative "../source"
require_relative "in_worker"

module Rubylab
  module Definition
    module Benchmarks
      # `s.benchmark`: Ruby source, timed call by call inside a worker.
      class Code < InWorker
        # @rbs @code: Hash[String, Source]
        # @rbs @setup: Source?
        # @rbs @check: Source?

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          super
          code = @options.fetch(:code) { raise Error, "#{self} needs `code:`, the Ruby to time, as a String" }
          texts = code.is_a?(Hash) ? code.values : [code]
          raise Error, "#{self}: `code:` must hold Strings of Ruby source" unless texts.all?(String)

          @code = texts.to_h { |text| [text, Source.new(text, "code of #{self}")] }
          @setup = @options[:setup] && Source.new(@options[:setup], "setup of #{self}")
          check = @options.fetch(:check, true)
          expression = check == true ? "result" : check
          @check = expression ? Source.new(expression, "check of #{self}") : nil
        end

        #: () -> String
        def kind = "code"

        #: (Variant) -> String
        def work_for(variant) = option_for(:code, variant)

        #: (Variant) -> Array[Source]
        def sources(variant) = [variant.setup, @setup, @code[work_for(variant)], @check].compact

        private

        # All variants are unrolled or none, so that the loop costs each of them the same.
        #: (Variant, bool) -> Worker::code_job
        def code_job(variant, unroll)
          { setup: @setup&.to_h, code: @code.fetch(work_for(variant)).to_h, check: @check&.to_h,
            unroll: unroll && @code.values.all?(&:repeatable?) }
        end

        #: () -> Options::patterns
        def option_types = { code: [String, Hash], setup: [String], check: [String, true, false], params: [Hash] }
      end
    end
  end
end
