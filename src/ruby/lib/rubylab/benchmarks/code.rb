# frozen_string_literal: true

require_relative "base"
require_relative "../meters/calls"

module Rubylab
  module Benchmarks
    # `s.benchmark`: Ruby source, timed call by call inside a worker.
    class Code < Base
      #: (untyped, Hash[Symbol, untyped], Hash[String, untyped]) -> void
      def initialize(name, options, params)
        super
        code = @options.fetch(:code) { raise Error, "#{self} needs `code:`, the Ruby to time, as a String" }
        texts = code.is_a?(Hash) ? code.values : [code]
        raise Error, "#{self}: `code:` must hold Strings of Ruby source" unless texts.all?(String)

        @code = texts.to_h { |text| [text, Source.new(text, "code of #{self}")] } #: Hash[String, Source]
        @setup = @options[:setup] && Source.new(@options[:setup], "setup of #{self}") #: Source?
        check = @options.fetch(:check, true)
        expression = check == true ? "result" : check
        @check = expression ? Source.new(expression, "check of #{self}") : nil #: Source?
      end

      #: () -> untyped
      def meter = Meters::Calls

      #: (Variant) -> untyped
      def work_for(variant) = for_variant(:code, variant)

      #: (Variant) -> Array[Source]
      def sources(variant) = [variant.setup, @setup, @code[work_for(variant)], @check].compact

      # All variants are unrolled or none, so that the loop costs each of them the same.
      #: (Variant) -> Hash[Symbol, untyped]
      def job(variant)
        { setup: @setup&.to_h, code: @code.fetch(work_for(variant)).to_h, check: @check&.to_h,
          unroll: @code.values.all?(&:repeatable?) }
      end

      private

      #: () -> Hash[Symbol, Array[untyped]]
      def option_types = { code: [String, Hash], setup: [String], check: [String, true, false], params: [Hash] }
    end
  end
end
