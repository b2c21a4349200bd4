# frozen_string_literal: true

require "rbconfig"
require "set"
require_relative "../support/paths"

module Rubylab
  module Capture
    # Tells the user's own code, which is carried as source, from libraries, which a worker requires for itself.
    class Origin
      # @rbs @features: Set[String]
      # @rbs @verdicts: Hash[String, bool]

      PATH = /\A[[:upper:]][[:word:]]*(::[[:upper:]][[:word:]]*)*\z/ #: Regexp
      PROMPT = /\A(\((irb|pry|iruby)[^)]*\)|-e|-)\z/ #: Regexp
      EVAL = /\A\(eval at (.*):\d+\)\z/ #: Regexp
      # Their modules are in this process only because it asks the question.
      TOOLS = /\A(Rubylab|IRuby|IRB|RubyVM|PP|JSON::(Ext::Generator::)?GeneratorMethods|Minitest)\b/ #: Regexp
      NAME_OF = Module.instance_method(:name) #: UnboundMethod

      # Nil for a module that no path of constants leads to.
      #: (Module) -> String?
      def self.name_of(mod)
        name = NAME_OF.bind_call(mod)
        name if name&.match?(PATH) && Object.const_defined?(name) && Object.const_get(name).equal?(mod)
      end

      #: () -> void
      def initialize
        @features = $LOADED_FEATURES.to_set
        @verdicts = {}
      end

      #: (String?) -> bool
      def feature?(path) = @features.include?(path.to_s)

      # `location` is a `source_location`.
      #: (Array[untyped]?) -> bool
      def own?(location)
        path = location&.first
        path ? @verdicts.fetch(path) { @verdicts[path] = own_path?(path) } : false
      end

      # A module without a name cannot be required, whoever made it.
      #: (Module) -> bool
      def own_module?(mod)
        name = Origin.name_of(mod)
        name.nil? || own?(Object.const_source_location(name))
      end

      # All that was typed before, in a notebook or in irb.
      #: () -> Array[String]
      def history
        return Object.const_get("IRuby::In").compact if Object.const_defined?("IRuby::In")

        irb = Object.const_get(:IRB) if Object.const_defined?(:IRB)
        input = irb.CurrentContext&.io if irb.respond_to?(:CurrentContext)
        input.respond_to?(:line) ? (1..).lazy.map { |number| input.line(number) }.take_while(&:itself).to_a : []
      end

      private

      #: (String) -> bool
      def own_path?(path)
        return true if path.match?(PROMPT)
        return own?([path[EVAL, 1]]) if path.match?(EVAL)
        return false unless File.file?(path)

        full = File.expand_path(path)
        installed = [Support::Paths::GEM, File.join(Support::Paths::SOURCE, "setup"),
                     RbConfig::CONFIG["rubylibprefix"], RbConfig::CONFIG["bindir"], *Gem.path]
        !feature?(full) && !feature?(File.realpath(full)) && installed.none? { |top| full.start_with?("#{top}/") }
      end
    end
  end
end
