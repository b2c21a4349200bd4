# frozen_string_literal: true

require_relative "../definition/study"
require_relative "../errors"
require_relative "../hunting/ground"
require_relative "../hunting/quarry"
require_relative "../notebook/progress_bar"
require_relative "../support/progress"
require_relative "flags"
require_relative "snippets"
require_relative "variations"

module Rubylab
  module CLI
    # Turns the snippets and flags of `rubylab hunt` into what is hunted.
    module HuntRequest
      NAME = "hunt"

      # Two snippets are the variants, and one `--variant` then gives its options to both. They are named by
      # themselves unless there are `names`.
      #: (Array[String], Array[String]?, options) -> Hunting::Ground
      def self.ground(codes, names, options)
        raise Error, "a snippet is empty; write code that uses `text` or `data`" if codes.any? { _1.strip.empty? }

        study = Definition::Study.new(NAME)
        add_variants(study, codes, names, Variations.new(options))
        code = codes.one? ? codes.first : study.variants.map(&:name).zip(codes).to_h
        own = { setup: options[:setup]&.join("\n"), before_each: options[:before_each] }.compact
        progress = options[:quiet] ? Support::Progress.new : Notebook::ProgressBar.for_here
        Hunting::Ground.new(Hunting::Quarry.new(study, code, own), Flags.settings(options), progress)
      end

      #: (Definition::Study, Array[String], Array[String]?, Variations) -> void
      def self.add_variants(study, codes, names, variations)
        variations.apply(study, File.join(Dir.pwd, NAME))
        return if codes.one? && study.variants.size == 2
        unless codes.size == 2 && study.variants.size < 2
          raise Error, "a hunt takes two snippets, or one with --against or with --variant twice"
        end

        shared = study.variants.pop&.options || variations.defaults
        (names || Snippets.labels(codes)).each { |name| study.variant(name, **shared) }
      end
      private_class_method :add_variants
    end
  end
end
