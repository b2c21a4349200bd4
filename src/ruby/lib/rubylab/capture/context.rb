# frozen_string_literal: true

require "digest"
require "set"
require_relative "../worker/named_values"
require_relative "catalogue"
require_relative "definitions"
require_relative "libraries"
require_relative "origin"
require_relative "refusal"
require_relative "scope"
require_relative "script"
require_relative "snippet"
require_relative "variables"

module Rubylab
  module Capture
    # All that one variant's blocks can reach: it follows the names in their source, and in the source of whatever
    # those lead to. What they never name stays behind, so an open file in the notebook is in nobody's way.
    class Context
      # @rbs @origin: Origin
      # @rbs @project: _ProjectCode
      # @rbs @main: Object
      # @rbs @variables: Variables
      # @rbs @scripts: Hash[String, Script]
      # @rbs @pending: Array[^() -> void]
      # @rbs @words: Set[Symbol]
      # @rbs @unclaimed: Hash[Symbol, Array[^() -> void]]
      # @rbs @procs: Hash[Proc, Integer]
      # @rbs @blocks: Array[Worker::block]
      # @rbs @snippets: Array[Snippet]
      # @rbs @own_modules: Array[Module]

      # With one of these, the code can call a method whose name it never spells out.
      DYNAMIC_CALLS = %i[send __send__ public_send method eval].freeze #: Array[Symbol]
      CONSTANT = /\A[[:upper:]][[:word:]]*\z/ #: Regexp
      GLOBAL = /\A\$[a-zA-Z_]\w+\z/ #: Regexp
      RUBYS_GLOBALS = [*Worker::NamedValues::BUILT_IN, "$VERBOSE", "$DEBUG", "$PROGRAM_NAME"].freeze #: Array[String]

      attr_reader :definitions #: Definitions
      attr_reader :libraries #: Libraries
      # What a worker needs.
      attr_reader :parcel #: Worker::parcel

      # The worker pastes the bodies of the `blocks` into its own code. It sets the `provided` names itself.
      #: (Array[Proc], Array[Symbol], _ProjectCode) -> void
      def initialize(blocks, provided, project)
        @project = project
        first = blocks.fetch(0).binding
        @origin = Origin.new
        @main = Scope.main?(first.receiver) ? first.receiver : TOPLEVEL_BINDING.receiver
        @libraries = Libraries.new(@origin)
        @definitions = Definitions.new(self, @origin)
        @variables = Variables.new(self, first, provided)
        @scripts = {}
        @pending = []
        @words = Set.new
        @unclaimed = Hash.new { |waiting, word| waiting[word] = [] }
        @procs = {}
        @procs.compare_by_identity
        @blocks = []
        @snippets = []
        @own_modules = []
        @parcel = collect(blocks)
      end

      # For the result. It has no value, since that may be large or private, but a digest of all of them.
      #: () -> json_object
      def to_h
        { requires: parcel[:requires], definitions: @snippets.map(&:text).uniq, values: @variables.labels,
          digest: Digest::SHA256.hexdigest(parcel[:data])[0, 16] }
      end

      # Those that did not come along as part of a method.
      #: () -> Array[String]
      def settings_left = libraries.settings(@words).reject { |line| @snippets.any? { _1.text.include?(line) } }

      #: () { () -> void } -> void
      def later(&step) = @pending << step

      # Says what a Refusal from the block is about.
      #: [Outcome] (String) { () -> Outcome } -> Outcome
      def naming(label)
        yield
      rescue Refusal => e
        raise Refusal, "#{label} cannot be copied, as #{e.message}"
      end

      #: (Proc | UnboundMethod) -> Snippet
      def snippet(callable)
        refuse_projects(callable.source_location, "it is written in")
        Snippet.new(callable, @scripts).tap do |found|
          libraries.read(found.script.text, found.path) if @origin.own?([found.path])
        end
      end

      #: (Snippet) -> void
      def add_code(snippet)
        @snippets << snippet
        mention(snippet.mentions.words)
      end

      # Its variables are carried now, and each of its constants once the code names it.
      #: (Module) -> void
      def add_state_of(mod)
        owner = definitions.reference(mod)
        mod.instance_variables.each do |name|
          @variables.add(:instance, owner, name, mod.instance_variable_get(name), "`#{name}` of #{mod}")
        end
        mod.class_variables(false).each do |name|
          @variables.add(:class, owner, name, mod.class_variable_get(name), "`#{name}` of #{mod}")
        end
        mod.constants(false).each { |name| offer_constant(mod, name) }
        @own_modules << mod
        @words.grep(CONSTANT).each { |name| offer_private_constant(mod, name) }
      end

      #: (Module) -> void
      def module_met(mod) = definitions.reference(mod)

      #: (Class) -> void
      def object_met(type)
        name = Origin.name_of(type)
        refuse_projects(Object.const_source_location(name), "it holds an object of #{name}, from") if name
      end

      # Whatever is carried is the same on every side, which the project's own code must not be.
      #: (Array[untyped]?, String) -> void
      def refuse_projects(location, reason)
        file = location&.first
        return unless file && @project.holds?(file) && File.file?(file)

        raise Refusal, "#{reason} #{file.delete_prefix("#{Dir.pwd}/")}, of which each side has its own. Load that " \
                       "file with `require`, and make its objects in `setup:`"
      end

      # Returns its number among the blocks that the worker makes.
      #: (Proc) -> Integer
      def proc_met(block)
        @procs.fetch(block) do
          found = snippet(block)
          number = @procs[block] = @procs.size
          add_code(found)
          source = found.source("block #{number + 1}")
          later { @blocks[number] = [source, @variables.add_closure(block.binding, found.mentions)] }
          number
        end
      end

      private

      #: (Array[Proc]) -> Worker::parcel
      def collect(blocks)
        blocks.each do |block|
          mentions = snippet(block).mentions
          @variables.add_closure(block.binding, mentions, 0)
          mention(mentions.words)
        end
        offer_additions(Catalogue.new(@origin, @main))
        scopes = settle
        { load_path: libraries.own_load_path, gems: libraries.gems, requires: libraries.required,
          implied: libraries.implied(@words), modules: definitions.outlines, mixins: definitions.mixins,
          methods: definitions.method_steps, scopes:, blocks: @blocks, assignments: @variables.assignments,
          data: @variables.dump, own_library: nil }
      end

      # The modules around a scope may be the user's, which gives more to do.
      #: () -> Array[Worker::scope]
      def settle
        @pending.shift&.call until @pending.empty?
        scopes = @variables.scopes
        @pending.empty? ? scopes : settle
      end

      # A change to String or Array can be reached without its name, so it is always carried.
      #: (Catalogue) -> void
      def offer_additions(catalogue)
        top = [Object, @main.singleton_class]
        catalogue.added_methods.each do |owner, name|
          is_new = top.include?(owner) && !Kernel.method_defined?(name) && !BasicObject.private_method_defined?(name)
          next offer([name, *DYNAMIC_CALLS]) { definitions.add_method(owner, name) } if is_new

          definitions.add_method(owner, name)
        end
        catalogue.aliases.each { |owner, name| offer([name]) { definitions.add_method(owner, name) } }
        catalogue.added_constants.each { |owner, name| offer_constant(owner, name) }
        (catalogue.extended | top).each { |mod| definitions.add_mixins(mod) { catalogue.carried_mixin?(mod, _1) } }
      end

      #: (Module, Symbol) -> void
      def offer_constant(owner, name)
        offer([name, :const_get]) do
          refuse_projects(owner.const_source_location(name), "`#{name}` is set in")
          @variables.add(:constant, definitions.reference(owner), name, owner.module_eval(name.name), "`#{name}`")
        end
      end

      # Ruby does not list these, but the module's methods name them.
      #: (Module, Symbol) -> void
      def offer_private_constant(mod, name)
        offer_constant(mod, name) if mod.const_defined?(name, false) && !mod.constants(false).include?(name)
      end

      # Takes the step once, when the code has used any of the words.
      #: (Array[Symbol]) { () -> void } -> void
      def offer(words, &step)
        return later(&step) if words.any? { |word| @words.include?(word) }

        steps = [step]
        words.each { |word| @unclaimed[word] << -> { steps.pop&.call } }
      end

      #: (Array[Symbol]) -> void
      def mention(words)
        words.select { |word| @words.add?(word) }.each do |word|
          @pending.concat(@unclaimed.delete(word).to_a)
          @own_modules.each { |mod| offer_private_constant(mod, word) } if word.match?(CONSTANT)
          later { follow(word) }
        end
      end

      #: (Symbol) -> void
      def follow(word)
        case word
        when /\A@\w+\z/
          return unless @main.instance_variable_defined?(word)

          @variables.add(:instance, nil, word, @main.instance_variable_get(word), "`#{word}`")
        when GLOBAL
          return if RUBYS_GLOBALS.include?(word.name) || !global_variables.include?(word)

          @variables.add(:global, nil, word, TOPLEVEL_BINDING.eval(word.name), "`#{word}`")
        when CONSTANT then libraries.use_constant(word)
        end
      end
    end
  end
end
