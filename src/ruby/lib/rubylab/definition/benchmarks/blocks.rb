# frozen_string_literal: true

require_relative "../../capture/context"
require_relative "../../capture/mentions"
require_relative "../../capture/refusal"
require_relative "../../capture/snippet"
require_relative "../../errors"
require_relative "../source"
require_relative "code"

module Rubylab
  module Definition
    module Benchmarks
      # `s.benchmark` with blocks in place of source text. Their bodies become its text, and what they use is copied.
      class Blocks < Code
        # @rbs @given: options
        # @rbs @snippets: Hash[Proc, Capture::Snippet]
        # @rbs @contexts: Hash[String, Capture::Context]
        # @rbs @replayed_file: String?

        # The timed code comes first, since the worker runs them all in its scope.
        KEYS = %i[code setup before_each check].freeze #: Array[Symbol]

        #: (options) -> bool
        def self.in?(options) = options.values_at(*KEYS).any? { _1.is_a?(Hash) ? _1.values.any?(Proc) : _1.is_a?(Proc) }

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          @given = options
          @snippets = {}
          @snippets.compare_by_identity
          @contexts = {}
          @replayed_file = nil
          texts = options.slice(*KEYS).to_h do |key, value|
            convert = ->(each) { each.is_a?(Proc) ? text_of(each, key, params) : each } #: ^(untyped) -> untyped
            [key, value.is_a?(Hash) ? value.transform_values(&convert) : convert.call(value)]
          end
          super(name, options.merge(texts), params)
        rescue Capture::Refusal => e
          raise Error, "benchmark #{name.inspect}: a block cannot be run in another process, as #{e.message}"
        end

        # As for any block, what counts is the state of its variables when it runs. But what the project's code has made
        # in this process is the working copy's, so in that case each side runs the study's file for itself.
        #: (Array[Variant], _ProjectCode) -> void
        def capture(variants, project)
          file = project.replayable_file
          @contexts = file && project.used? ? {} : contexts_for(variants, project)
          @contexts = {} if file && @contexts.values.any? { |context| project.named_in?(context.parcel[:data]) }
          @contexts = {} if file && settings_left(variants).any?
          @replayed_file = @contexts.empty? ? file : nil
          refuse_settings(settings_left(variants))
        rescue Capture::Refusal => e
          raise Error, "#{self} runs in other processes, but #{e.message}"
        end

        #: (Variant) -> Worker::replay_job?
        def replay(variant)
          path = @replayed_file
          key = blocks_of(variant).keys.first
          { path:, benchmark: @family, key:, variant: variant.name } if path && key
        end

        #: (String) -> bool
        def spelled_out_in?(source)
          texts_of_blocks = @snippets.values.map { |snippet| "(#{snippet.text}).call(result) #{snippet.body} nil" }
          super([source, *texts_of_blocks].join("\n")) && @contexts.values.all? { _1.parcel[:assignments].empty? }
        end

        # With the methods and blocks that it took along, which in a notebook are in no file.
        #: (Variant) -> Array[Source]
        def sources(variant)
          return super unless (carried = parcel(variant))

          given = carried[:methods].filter_map { |step| step[:source] } + carried[:blocks].map(&:first)
          super + given.map { |source| Source.of(source) }
        end

        #: (Variant) -> Worker::parcel?
        def parcel(variant) = @contexts[variant.name]&.parcel

        #: () -> json_object
        def to_h = super.tap { |fields| fields[:options][:carried] = @contexts.transform_values(&:to_h) }

        #: (Variant) -> Array[Object?]
        def work_for(variant) = [*super, @contexts[variant.name]&.to_h]

        private

        # Statements that changed a library's state here. One that the benchmark makes itself is not missing.
        #: (Array[Variant]) -> Array[String]
        def settings_left(variants)
          texts = @options.slice(*KEYS).values.flat_map { |text| text.is_a?(Hash) ? text.values : text }
          own_text = (texts + variants.filter_map { |variant| variant.setup&.text }).join("\n").delete(" ")
          left = @contexts.values.flat_map(&:settings_left).uniq
          left.reject { |line| own_text.include?(line.delete(" ")[/[^=]*=?/].to_s) }
        end

        #: (Array[String]) -> void
        def refuse_settings(statements)
          return if statements.empty?

          raise Capture::Refusal, "a library's settings are not copied to them. Repeat " \
                                  "#{statements.map { |statement| "`#{statement}`" }.join(" and ")} in `setup:`"
        end

        #: (Array[Variant], _ProjectCode) -> Hash[String, Capture::Context]
        def contexts_for(variants, project)
          made = {} #: Hash[Array[Proc], Capture::Context]
          variants.reject { |variant| blocks_of(variant).empty? }.to_h do |variant|
            blocks = blocks_of(variant).values
            [variant.name, made[blocks] ||= Capture::Context.new(blocks, provided(variant), project)]
          end
        end

        #: (Proc, Symbol, params) -> String
        def text_of(block, key, params)
          snippet = @snippets[block] ||= Capture::Snippet.new(block)
          return "(#{snippet.text}).call(result)" if key == :check

          unknown = block.parameters.map { |_, name| name.to_s } - ["seed", *params.keys, *made_by_text]
          if unknown.any?
            raise Capture::Refusal, "it takes a parameter. It may take only `seed`, the `params:` and the `scale:`"
          end

          snippet.body.empty? ? "nil" : snippet.body
        end

        # The locals of a setup that is given as text.
        #: () -> Array[String]
        def made_by_text = @given[:setup].is_a?(String) ? made_by(@given[:setup]).map(&:to_s) : []

        #: (Variant) -> Hash[Symbol, Proc]
        def blocks_of(variant)
          KEYS.to_h { |key| [key, option_for(key, variant, @given)] }.select { |_, value| value.is_a?(Proc) }
        end

        # What the setups make need not be copied, and may be something that cannot be.
        #: (Variant) -> Array[Symbol]
        def provided(variant)
          setups = [variant.setup&.text, *%i[setup before_each].map { |key| option_for(key, variant, @given) }]
          params.keys.map(&:to_sym) + setups.compact.flat_map { |setup| made_by(setup) }
        end

        #: (String | Proc) -> Array[Symbol]
        def made_by(setup)
          return Capture::Mentions.new(setup).assigned if setup.is_a?(String)

          mentions = @snippets.fetch(setup).mentions
          mentions.assigned - mentions.read
        rescue SyntaxError
          # The worker names the line.
          []
        end

        # If one variant's block must be called, all are, so that the call costs each of them the same.
        #: (Variant, bool) -> Worker::code_job
        def code_job(variant, unroll)
          timed = [*(@given[:code].is_a?(Hash) ? @given[:code].values : [@given[:code]])].grep(Proc)
          job = super.merge(called: !timed.all? { |block| @snippets.fetch(block).inline? }) #: untyped
          blocks_of(variant).each do |key, block|
            job[key] = job[key].merge(frozen: @snippets.fetch(block).script.frozen_strings?)
          end
          job
        end
      end
    end
  end
end
