# frozen_string_literal: true

require_relative "../gems/bundle"

module Rubylab
  module Toolchain
    # What differs between the sides of a study.
    module Differences
      LOCKED_GEM = /^    (\S+) \(([^)-]+)/ #: Regexp

      # The names of the files that differ between two sides' trees of one project.
      #: (Side, Side) -> Array[String]
      def self.files(side, other)
        pairs = side.trees.product(other.trees).select { |ours, theirs| same_project?(ours.checkout, theirs.checkout) }
        pairs.flat_map do |ours, theirs|
          names = (ours.digests.keys | theirs.digests.keys) - ours.common.keys - theirs.common.keys
          names.reject { |name| ours.digests[name] == theirs.digests[name] }
        end.uniq.sort
      end

      # The gems on whose version the sides' locks disagree.
      #: (Array[Side]) -> Array[String]
      def self.locked_gems(sides)
        locks = sides.filter_map(&:gem).map do |checkout|
          lock = checkout.nearest("Gemfile")&.then { |gemfile| Bundle.lock_of(gemfile) }
          lock && File.file?(lock) ? File.read(lock).scrub.scan(LOCKED_GEM) : [] #: Array[untyped]
        end
        (locks.flatten(1) - locks.reduce(:&).to_a).map(&:first).uniq.sort
      end

      #: (Checkout, Checkout) -> bool
      def self.same_project?(one, other)
        are_apps = [one, other].map { |checkout| checkout.request.option == :app }
        return are_apps.all? if are_apps.any?

        names = [one, other].map { |checkout| Dir.glob("*.gemspec", base: checkout.folder) }
        one.request.origin == other.request.origin || names.reduce(:&).to_a.any?
      end
      private_class_method :same_project?
    end
  end
end
