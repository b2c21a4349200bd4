# frozen_string_literal: true

require_relative "../../errors"
require_relative "../source"
require_relative "in_worker"
require_relative "parameters"

module Rubylab
  module Definition
    module Benchmarks
      # `s.benchmark`: Ruby source, timed call by call inside a worker.
      class Code < InWorker
        # @rbs @code: Hash[String, Source]
        # @rbs @before_each: Hash[String, Source]
        # @rbs @setup: Source?
        # @rbs @check: Source?

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          super
          raise Error, "#{self} needs a block, or `code:` with the Ruby to time" unless @options.key?(:code)

          @code = sources_by_text(:code)
          @before_each = sources_by_text(:before_each)
          @setup = @options[:setup] && Source.new(@options[:setup], "setup of #{self}")
          check = @options.fetch(:check, true)
          expression = check == true ? "result" : check
          @check = expression ? Source.new(expression, "check of #{self}") : nil
        end

        #: () -> String
        def kind = "code"

        #: () -> bool
        def scalable? = true

        #: () -> bool
        def strict? = @options.fetch(:strict, true)

        #: (Variant) -> Array[Object?]
        def work_for(variant) = [option_for(:code, variant), option_for(:before_each, variant)]

        #: (Variant) -> Array[Source]
        def sources(variant) = [variant.setup, @setup, before_each_of(variant), code_of(variant), @check].compact

        #: (String, Array[Variant]) -> bool
        def ignores?(parameter, variants)
          variants.none? do |variant|
            texts = [variant.setup, @setup, before_each_of(variant), code_of(variant)].compact.map(&:text)
            Parameters.read_in?(parameter, texts.join("\n"))
          end
        end

        private

        #: (Symbol) -> Hash[String, Source]
        def sources_by_text(key)
          given = @options[key]
          texts = given.is_a?(Hash) ? given.values : [given].compact
          raise Error, "#{self}: `#{key}:` must hold blocks, or Strings of Ruby source" unless texts.all?(String)

          texts.to_h { |text| [text, Source.new(text, "#{key} of #{self}")] }
        end

        #: (Variant) -> Source
        def code_of(variant) = @code.fetch(option_for(:code, variant))

        #: (Variant) -> Source?
        def before_each_of(variant) = @before_each[option_for(:before_each, variant)]

        # All variants are unrolled or none, so that the loop costs each of them the same.
        #: (Variant, bool) -> Worker::code_job
        def code_job(variant, unroll)
          { setup: @setup&.to_h, before_each: before_each_of(variant)&.to_h, code: code_of(variant).to_h,
            check: @check&.to_h, unroll: unroll && @code.values.all?(&:repeatable?) }
        end

        #: () -> Options::patterns
        def option_types
          { code: [String, Hash], setup: [String], before_each: [String, Hash], check: [String, true, false],
            params: [Hash], scale: [Hash], strict: [true, false], stateful: [true, false] }
        end
      end
    end
  end
end
